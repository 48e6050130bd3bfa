"""Over random histories, no paused, private, secret or purged text stays, and no other is lost."""

import os
import random
import shutil
from unittest import mock

import pytest

from rememo import Memory, errors
from rememo.store import schedule
from support.host_sessions import ClaudeCode
from support.kills import is_killed_at
from support.user import files_holding, git

# How often each step comes in a history. Turns also save notes, purge, and are killed.
STEPS = {"turn": 18, "pause": 6, "fork": 2, "clear": 1, "compact": 3, "import_": 3}
STEPS |= {"purge": 2, "purge_note": 1, "sync": 2}


class Talk(ClaudeCode):
    variable = typed = "on"  # the modes that REMEMO_MODE and a typed switch ask for
    is_running = has_kept = False

    def __init__(self, folder, parent=None):
        super().__init__(folder)
        self.repeatable = list(parent.repeatable) if parent else []  # secrets, and what was purged
        self.paused = list(parent.paused) if parent else []
        if parent:
            self.typed = parent.typed
            shutil.copy(parent.path, self.path)

    @property
    def is_paused(self):
        return {self.variable, self.typed} != {"on"}

    def reply(self, moment, **fields):
        with mock.patch.dict(os.environ, REMEMO_MODE=self.variable):
            return super().reply(moment, **fields)


class World:
    def __init__(self, seed, repo, home, remote):
        self.rng, self.repo, self.home, self.remote = random.Random(seed), repo, home, remote
        self.talks = [Talk(repo)]
        self.kept, self.hidden, self.purged = [], [], []
        self.noted = set()  # the words of the turns in which the agent saved a note
        self.pushed = set()  # A purge does not rewrite the remote's history.

    def word(self):
        letters = self.rng.choices("bcdfghkmnprstvz", k=8)
        return f"Q{''.join(letters)}{self.rng.randint(1000, 9999)}"

    def running(self):
        talk = self.rng.choice(self.talks)
        if not talk.is_running:
            talk.fire("start", source="resume")
            talk.is_running = True
        return talk

    def maybe_killed(self, work):
        is_doomed = self.rng.random() < 0.3
        return is_killed_at(self.rng.randint(1, 12), work) if is_doomed else work() and False

    def call(self, name, *args, agent=None, session=None, **options):
        with Memory(self.repo, agent=agent, session=session) as memory:
            return getattr(memory, name)(*args, **options)

    def turn(self):
        talk, word, secret = self.running(), self.word(), self.word()
        marked = self.rng.choice(["", f"The password is {secret}", f"<private>{secret}</private>"])
        talk.fire("prompt", prompt=f"Look into {word}. {marked}")
        talk.user(f"Look into {word}. {marked}")
        (self.hidden if talk.is_paused else self.kept).append(word)
        talk.paused += [word] * talk.is_paused
        talk.has_kept |= not talk.is_paused
        if marked:
            self.hidden.append(secret)
            talk.repeatable.append(secret)
        echo = " and ".join(talk.repeatable[-4:] + talk.paused[-2:])
        if self.rng.random() < 0.3:
            self.save_note(talk, f"{echo} go with {word}.", word)
        if self.rng.random() < 0.2:
            self.purge()
        talk.command(f"grep {word} {echo}", 1, f"error: no {word}")
        talk.assistant(f"I tried {echo} on {word}.")
        if self.rng.random() < 0.15 or self.maybe_killed(lambda: talk.fire("turn_end")):
            talk.is_running = False

    def save_note(self, talk, text, word):
        try:
            self.call("remember", text, agent=talk.name, session=talk.id)
            self.noted.add(word)
        except errors.ReadOnly:
            assert talk.is_paused

    def pause(self):
        talk = self.running()
        mode = "on" if talk.is_paused else self.rng.choice(["off", "read-only"])
        if talk.typed != "on" or (talk.variable == "on" and self.rng.random() < 0.5):
            talk.typed = mode
            talk.fire("prompt", prompt=f"rememo {mode}")
            talk.turn(f"rememo {mode}")
        else:
            talk.fire("end")
            talk.variable, talk.is_running = mode, False

    def fork(self):
        parent = self.rng.choice(self.talks)
        if parent.path.read_text():
            self.talks.append(fork := Talk(self.repo, parent))
            fork.fire("start", source="fork")
            fork.is_running = True

    def clear(self):
        old, new = self.running(), Talk(self.repo)
        old.fire("end")
        if old.typed != "on" and old.variable == "on":
            new.typed, new.is_running = old.typed, True
            new.fire("start", source="clear")
            self.talks.append(new)
        old.is_running = False

    def compact(self):
        talk = self.running()
        talk.fire("compact")
        talk.user(f"So far: {', '.join(talk.paused + talk.repeatable)}.", isCompactSummary=True)
        talk.fire("start", source="compact")

    def import_(self):
        talk = self.rng.choice(self.talks)
        if talk.path.read_text():
            self.maybe_killed(lambda: self.call("import_", "transcripts", talk.path))

    def purge(self):
        if self.kept:
            word = self.kept.pop(self.rng.choice([-1, 0]))
            self.wipe(word, lambda: self.call("purge", word))

    def purge_note(self):
        word = self.word()
        key = self.call("remember", f"The cellar opens with {word}.").key
        self.call("jobs_run")  # It is committed, and perhaps pushed.
        talk = self.running()
        talk.fire("prompt", prompt="How does the cellar open?")
        talk.turn("How does the cellar open?", f"With {word}.")
        self.wipe(word, lambda: self.call("forget", key, purge=True))

    def wipe(self, word, purge):
        if word in git(self.remote, "log", "--all", "-p"):
            self.pushed.add(word)
        if self.maybe_killed(purge):
            purge()
        self.purged.append(word)
        for talk in self.talks:
            talk.repeatable.append(word)

    def sync(self):
        if self.maybe_killed(lambda: self.call("sync", remote=str(self.remote))):
            self.call("sync", remote=str(self.remote))
        self.call("jobs_run")

    def on_remote(self):
        branches = git(self.remote, "branch", "--format=%(refname)").split()
        return "".join(git(self.remote, "grep", "-a", "", branch) for branch in branches)

    def check_nothing_was_lost(self):
        with Memory(self.repo) as memory:
            notes = "\n".join(memory.show(note.key).body for note in memory.list().notes)
            keys = (f"conversations/{talk.name}/{talk.id}" for talk in self.talks if talk.has_kept)
            said, remote = "\n".join(memory.show(key).body for key in keys), self.on_remote()
            for word in self.kept:
                found = "\n".join(hit.text for hit in memory.search(word, kind="message").hits)
                assert f"Look into {word}" in found and f" on {word}." in found, word
                assert f" on {word}." in said, word
                if word in self.noted:
                    assert f"go with {word}." in notes and f"go with {word}." in remote, word
        assert self.kept and self.hidden and "Look into" in remote

    def check_nothing_leaked(self):
        history, latest = git(self.remote, "log", "--all", "-p").lower(), self.on_remote().lower()
        for word in self.hidden + self.purged:
            holders = [p for p in files_holding(self.home, word) if ".history.git" not in p.parts]
            assert holders == [], word
            assert word.lower() not in (latest if word in self.pushed else history), word


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows has no fork")
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "4"))))
def test_marked_text_stays_out_and_the_rest_stays_in(repo, home, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(schedule, "start_detached", lambda *_: 0)
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    world = World(seed, repo, home, tmp_path / "remote.git")
    world.turn()
    for step in world.rng.sample([*STEPS], sum(STEPS.values()), counts=STEPS.values()):
        getattr(world, step)()
    for talk in world.talks:
        if talk.path.read_text():
            world.call("import_", "transcripts", talk.path)
    world.sync()
    world.check_nothing_leaked()
    world.check_nothing_was_lost()
