// Forms that change something: each is sent once, and what was typed into one is never lost.
//
// A form with a `draft` field keeps all its fields in the tab's storage until the server has taken
// them. The note's version is among them, so old text is never saved over newer text. The
// browser's own restoring, which would pair old text with a new version, is off in these forms.

import { all, ask, one } from "./dom.js";

const LAST_SENT = "last sent"; // in the tab's storage: when any page last sent a form
const unsaved = new Set(); // the forms that hold typed text
let stage = "idle"; // of sending a form; then "asking" whether the server is up, "ready" and "sent"

function keep(form) {
  const fields = new FormData(form);
  // A restored form no longer shows the text that it conflicted with, so it must conflict again.
  if (form.dataset.overtaken) fields.set("version", form.dataset.overtaken);
  unsaved.add(form);
  sessionStorage.setItem(form.elements.draft.value, JSON.stringify([...fields]));
}

function discard(form) {
  unsaved.delete(form);
  sessionStorage.removeItem(form.elements.draft.value);
}

function restore(form) {
  const fields = JSON.parse(sessionStorage.getItem(form.elements.draft.value));
  if (!fields) return;
  for (const [name, value] of fields) if (form.elements[name]) form.elements[name].value = value;
  unsaved.add(form);
  one("[data-restored]", form).hidden = false;
}

function watch(form) {
  if ("refused" in form.dataset) keep(form);
  else restore(form);
  const count = () => one("#size")?.replaceChildren([...form.elements.text.value].length.toLocaleString("en"));
  count();
  form.addEventListener("input", () => {
    count();
    keep(form);
  });
  for (const link of all("[data-discard]", form)) {
    link.addEventListener("click", (event) => {
      if (!unsaved.has(form) || confirm("Discard what you typed?")) discard(form);
      else event.preventDefault();
    });
  }
}

/** Make a form from the template for each draft of its kind that has lost its own. */
function showOrphans(template) {
  const placed = all("[name=draft]").map((field) => field.value);
  for (const name of Object.keys(sessionStorage)) {
    if (!name.startsWith(template.dataset.orphans) || placed.includes(name)) continue;
    const copy = template.content.cloneNode(true);
    one("[name=draft]", copy).value = name;
    template.before(copy);
  }
}

function send(event) {
  const form = event.target;
  if (form.method !== "post") return;
  if (stage === "ready" || (stage === "idle" && !one("textarea"))) {
    stage = "sent";
    sessionStorage.setItem(LAST_SENT, Date.now());
    return;
  }
  event.preventDefault();
  if (stage === "idle") sendIfServerIsUp(form, event.submitter);
}

/** Posting to a server that has stopped would leave an error page where the typed text was. */
async function sendIfServerIsUp(form, button) {
  stage = "asking";
  if (await ask("static/logo.svg")) {
    stage = "ready";
    form.requestSubmit(button);
  }
  if (stage !== "sent") stage = "idle"; // The server has gone, or the browser refused a field.
}

/** Back may show a page that the browser kept whole, as it was before a form changed the memory. */
function reloadIfOutdated(event) {
  if (!event.persisted || sessionStorage.getItem(LAST_SENT) < performance.timeOrigin) return;
  stage = "sent"; // No warning is needed: typed text comes back.
  location.reload();
}

const { settled } = document.body.dataset;
if (settled) sessionStorage.removeItem(settled);
all("[data-orphans]").forEach(showOrphans);
all("form:has([name=draft])").forEach(watch);
addEventListener("submit", send);
// The second click of a double click may land on the next page, on a link or another card's Reject.
addEventListener("click", (event) => event.detail > 1 && event.target.closest("a, button") && event.preventDefault());
addEventListener("beforeunload", (event) => unsaved.size && stage !== "sent" && event.preventDefault());
addEventListener("pageshow", reloadIfOutdated);
