"""Plays one repository's sessions in the order in which they happened, in this process."""

import csv
import re
import subprocess
from collections import defaultdict
from unittest import mock

from benchmarks import scratch
from benchmarks.sessions import timeline
from rememo import Memory, hosts
from rememo.core.home import Home
from rememo.store.schedule import worker_lock
from rememo.surfaces.hooks.dispatch import handle


def sets_in(listing, clones):
    """The listed sessions, by the name of their set and its git folder."""
    sets = defaultdict(list)
    with listing.open(encoding="utf-8", newline="") as file:
        for source in csv.DictReader(file, delimiter="\t"):
            clone = clones.resolve() / source["repository"].replace("/", "+") / "repo"
            sets[source["set"], clone].append(source)
    return sets.items()


def play(clone, sources, *, by_meaning=True, with_calls=False, after_session=None):
    """Each hook with the context that it gave; a session's last also has its checkpoint."""
    with scratch.repository() as folder:
        _git(folder, "sparse-checkout", "set", "--no-cone", "/*", "!*.png")  # They may be missing.
        (folder / ".git/objects/info/alternates").write_text(f"{clone / 'objects'}\n")
        log = _git(clone, "log", "--first-parent", "--format=%ct %H", "main")
        history = [(int(line.split()[0]), line.split()[1]) for line in log.splitlines()]
        transcripts = {source["session"]: _lines(clone, source, folder) for source in sources}
        fired = [
            hook
            for name, lines in transcripts.items()
            for hook in timeline.hooks(name, lines, with_calls)
        ]
        written, checked_out, results = dict.fromkeys(transcripts, 0), None, []
        for hook in sorted(fired, key=lambda hook: hook.time):
            path = folder.parent / f"{hook.session}.jsonl"
            with path.open("a", encoding="utf-8") as file:
                file.writelines(transcripts[hook.session][written[hook.session] : hook.written])
            written[hook.session] = max(written[hook.session], hook.written)
            # The history ends where it then did, so that no later commit can be recalled.
            commit = next((id_ for time, id_ in history if time <= hook.time), history[-1][1])
            if (hook.branch, commit) != checked_out:
                # With dashes, as `temp` and `temp/3` cannot both exist.
                _git(folder, "checkout", "-qfB", hook.branch.replace("/", "-"), commit)
            with mock.patch("time.time", return_value=hook.time + 1):
                if not checked_out:
                    with Memory(folder) as memory:
                        memory.config_set("semantic.enabled", by_meaning)
                        memory.reindex()
                results.append(_fire(folder, path, hook))
                if after_session and hook.name == "SessionEnd":
                    with Memory(folder) as memory:
                        after_session(memory)
            checked_out = (hook.branch, commit)
        return results


def _fire(folder, transcript, hook):
    host = hosts.get("claude-code")
    payload = {"hook_event_name": hook.name, "session_id": hook.session, "cwd": str(folder)}
    with worker_lock(Home().open(), 60):  # A worker of its own would have today's date.
        event = host.event({**payload, "transcript_path": str(transcript), **hook.fields})
        reply = (event and handle(host, event)) or {}
    reply = {} if isinstance(reply, str) else reply  # That is for a compaction, not for the agent.
    result = {"session": hook.session, "event": hook.name, **hook.fields}
    said = reply | reply.get("hookSpecificOutput", {})
    fields = ("additionalContext", "permissionDecisionReason", "reason")
    result["context"] = "".join(said.get(field, "") for field in fields)
    if hook.name in ("Stop", "SessionEnd"):
        with Memory(folder) as memory:
            memory.jobs_run()
            if hook.name == "SessionEnd":
                notes = memory.list(type="checkpoint", session=hook.session).notes
                result["checkpoint"] = memory.show(notes[0].key).body if notes else ""
    return result


def _lines(clone, source, folder):
    """As if the session had run in this folder."""
    text = _git(clone, "show", f"{source['commit']}:{source['path']}")
    text = text.replace(re.search(r'"cwd": ?"([^"]+)"', text)[1], folder.as_posix())
    return [f"{line}\n" for line in text.split("\n") if line.strip()]


def _git(folder, *args):
    done = subprocess.run(["git", *args], cwd=folder, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")
