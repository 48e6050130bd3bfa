"""The store and its index agree with a dictionary, whatever is done to them in whatever order."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from rememo import Memory, errors

WORDS = ["quokka", "wombat", "numbat", "dingo"]
keys = st.sampled_from(
    ["project:a", "project:b", "project:zoo/a", "project:zoo/in/b", "personal:a"]
)
words = st.sampled_from(WORDS)


class Store(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = Path(tempfile.mkdtemp())
        os.environ["REMEMO_HOME"] = str(self.scratch / "home")
        self.writer, self.reader = Memory(self.scratch), Memory(self.scratch)
        self.folders = {
            "project": Path(self.writer.status().folder),
            "personal": self.scratch / "home/personal",
        }
        self.bodies, self.replaced = {}, []

    def teardown(self):
        self.writer.close()
        self.reader.close()
        shutil.rmtree(self.scratch)

    def path(self, key):
        scope, _, name = key.partition(":")
        path = self.folders[scope] / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    @rule(key=keys, word=words)
    def create(self, key, word):
        if key in self.bodies:
            with pytest.raises(errors.AlreadyExists):
                self.writer.write(key, word)
        else:
            self.writer.write(key, word)
            self.bodies[key] = word

    @rule(key=keys, word=words)
    def append(self, key, word):
        self.writer.append(key, word)
        self.bodies[key] = f"{self.bodies.get(key, '')}\n{word}".strip()

    @rule(key=keys, old=words, new=words)
    def replace(self, key, old, new):
        if self.bodies.get(key, "").count(old) == 1:
            self.writer.replace(key, old, new)
            self.bodies[key] = self.bodies[key].replace(old, new)
        else:
            with pytest.raises((errors.NotFound, errors.NoMatch, errors.SeveralMatches)):
                self.writer.replace(key, old, new)

    @rule(key=keys)
    def forget(self, key):
        if key in self.bodies:
            self.replaced.append((key, self.writer.show(key).version, self.bodies.pop(key)))
            self.writer.forget(key)

    @precondition(lambda self: self.replaced)
    @rule()
    def restore(self):
        key, version, body = self.replaced.pop()
        self.writer.restore(key, version)
        self.bodies[key] = body

    @rule(key=keys, word=words)
    def edit_by_hand(self, key, word):
        self.path(key).write_text(word)
        self.bodies[key] = word

    @rule(old=keys, new=keys)
    def rename_by_hand(self, old, new):
        if old in self.bodies:
            self.path(old).replace(self.path(new))
            self.bodies[new] = self.bodies.pop(old)

    @rule()
    def delete_a_folder(self):
        shutil.rmtree(self.folders["project"] / "zoo", ignore_errors=True)
        self.bodies = {key: body for key, body in self.bodies.items() if "zoo/" not in key}

    @rule()
    def delete_the_cache(self):
        shutil.rmtree(self.scratch / "home/cache", ignore_errors=True)

    @invariant()
    def agrees(self):
        listed = self.reader.list().notes
        assert {note.key: self.reader.show(note.key).body for note in listed} == self.bodies
        for word in WORDS:
            found = {hit.key for hit in self.reader.search(word).hits}
            assert found == {key for key, body in self.bodies.items() if word in body}


TestStore = Store.TestCase
TestStore.settings = settings(
    max_examples=12, stateful_step_count=25, deadline=None, derandomize=True, database=None
)
