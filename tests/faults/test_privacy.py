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

STEPS = 40


class Talk(ClaudeCode):
    variable = typed = "on"  # the modes that REMEMO_MODE and a typed switch ask for
    is_running = False

    def __init__(self, folder, parent=None):
        super().__init__(folder)
        self.repeatable = list(parent.repeatable) if parent else []  # secrets, and what was purged
        self.paused = list(parent.paused) if parent else []
        if parent:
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
        self.committed = set()  # A purge does not rewrite git's history.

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
        if marked:
            self.hidden.append(secret)
            talk.repeatable.append(secret)
        echo = " and ".join(talk.repeatable[-4:])
        if self.rng.random() < 0.3:
            self.save_note(talk, f"{echo} go with {word}.")
        if self.rng.random() < 0.2:
            self.purge()
        talk.command(f"grep {word} {echo}", 1, f"error: no {word}")
        talk.assistant(f"I tried {echo} on {word}.")
        if self.rng.random() < 0.15 or self.maybe_killed(lambda: talk.fire("turn_end")):
            talk.is_running = False

    def save_note(self, talk, text):
        try:
            self.call("remember", text, agent=talk.name, session=talk.id)
        except errors.ReadOnly:
            assert talk.is_paused

    def pause(self):
        talk, mode = self.running(), self.rng.choice(["off", "read-only", "on", "on"])
        if talk.variable == "on" and self.rng.random() < 0.5:
            talk.typed = mode
            talk.fire("prompt", prompt=f"rememo {mode}")
            talk.turn(f"rememo {mode}")
        else:
            talk.fire("end")
            talk.variable, talk.is_running = mode, False

    def fork(self):
        self.talks.append(Talk(self.repo, self.rng.choice(self.talks)))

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
            if self.maybe_killed(lambda: self.call("purge", word)):
                self.call("purge", word)
            self.purged.append(word)
            for talk in self.talks:
                talk.repeatable.append(word)

    def sync(self):
        self.committed.update(self.kept)
        self.call("sync", remote=str(self.remote))
        self.call("jobs_run")

    def check_nothing_leaked(self):
        history, latest = git(self.remote, "log", "--all", "-p").lower(), ""
        for branch in git(self.remote, "branch", "--format=%(refname)").split():
            latest += git(self.remote, "grep", "-a", "", branch).lower()
        for word in self.hidden + self.purged:
            holders = [p for p in files_holding(self.home, word) if ".history.git" not in p.parts]
            assert holders == [], word
            assert word.lower() not in (latest if word in self.committed else history), word


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows has no fork")
@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", "4"))))
def test_marked_text_stays_out_and_the_rest_stays_in(repo, home, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(schedule, "start_detached", lambda *_: 0)
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    world = World(seed, repo, home, tmp_path / "remote.git")
    steps = [world.turn, world.pause, world.fork, world.compact, world.import_, world.purge]
    for step in world.rng.choices([*steps, world.sync], [10, 4, 1, 2, 2, 1, 1], k=STEPS):
        step()
    for talk in world.talks:
        if talk.path.read_text():
            world.call("import_", "transcripts", talk.path)
    world.sync()
    world.check_nothing_leaked()
    assert world.hidden and world.kept + world.purged
    for word in world.kept:
        hits = world.call("search", word, kind="message").hits
        assert any(f"Look into {word}" in hit.text for hit in hits), word
