// Search as you type, keys, and the page's address. Forms that change something are in forms.js.

import { all, ask, one } from "./dom.js";
import "./forms.js";

function searchAsYouType(form) {
  let busy = false;
  let shown = query();
  function query() {
    return new URLSearchParams([...new FormData(form)].filter(([, value]) => value)).toString();
  }
  // One request at a time, always for the latest text.
  async function update() {
    while (!busy && shown !== query()) {
      busy = true;
      shown = query();
      const response = await ask(`results?${shown}`);
      if (response?.ok) one("#results").innerHTML = await response.text();
      else if (response) form.submit(); // The whole page says what is wrong.
      history.replaceState(null, "", `notes?${shown}`);
      busy = false;
    }
  }
  form.addEventListener("input", update);
}

/** A choice by mouse is sent at once. Keys pass through other values, so Enter or leaving sends it. */
function submitOnChange(form) {
  let isKeyDown = false;
  let isChanged = false;
  function submit() {
    if (!isChanged) return;
    isChanged = isKeyDown = false;
    form.submit();
    form.reset(); // The form must stay true to this page, should the user stay on it or come back.
  }
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && isChanged) {
      event.preventDefault();
      submit();
    } else isKeyDown = !event.altKey && !["Enter", " "].includes(event.key); // Those open the list.
  });
  form.addEventListener("keyup", () => (isKeyDown = false));
  form.addEventListener("pointerdown", () => (isKeyDown = false));
  form.addEventListener("focusout", submit);
  form.addEventListener("change", () => {
    isChanged = true;
    if (!isKeyDown) submit();
  });
}

/** The same question is put to the project that is chosen. The address has it, even as it is typed. */
function keepQuestion({ formData }) {
  const kept = ["q", "type", "scope", "status", "speaker", "all", "tried", "brief", "day"];
  for (const [name, value] of new URLSearchParams(location.search)) if (kept.includes(name)) formData.set(name, value);
}

/** Give the page a plain address, so that Back and reload repeat neither a post nor its notice. */
function settleAddress() {
  const address = new URL(document.body.dataset.address || location, location);
  address.hash = location.hash;
  if (address.searchParams.has("notice")) address.searchParams.delete("notice");
  history.replaceState(null, "", address);
}

function move(step) {
  const rows = all("[data-row]");
  const next = rows.indexOf(document.activeElement) + step;
  (rows[Math.min(next, rows.length - 1)] ?? one("[name=q]"))?.focus();
}

function onKey(event) {
  const { key, target } = event;
  if (key === "Enter" && (event.ctrlKey || event.metaKey)) {
    return target.form?.querySelector("button.primary")?.click();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = target.matches("input, textarea, select");
  const isInList = target.matches("[data-row], [name=q]");
  const step = (isInList && { ArrowDown: 1, ArrowUp: -1 }[key]) || (!isTyping && { j: 1, k: -1 }[key]);
  const link = all("[data-key]").find((candidate) => candidate.dataset.key === key);
  if (step) move(step);
  else if (isTyping) return key === "Escape" && target.blur();
  else if (key === "/" && one("[name=q]")) one("[name=q]").focus();
  else if (link) link.click();
  else return;
  event.preventDefault();
}

settleAddress();
all("#search").forEach(searchAsYouType);
all("[data-submit-on-change]").forEach(submitOnChange);
one(".switcher")?.addEventListener("formdata", keepQuestion);
addEventListener("keydown", onKey);
// In a narrow window the sessions are a strip, and the chosen one may be far along it.
all(".sessions [aria-current]").forEach((link) => (link.parentNode.scrollLeft = link.offsetLeft - link.parentNode.offsetLeft));
if (location.hash === "#search") one("[name=q]")?.focus();
