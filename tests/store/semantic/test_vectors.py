import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from rememo.store.semantic.vectors import VectorCache

pytestmark = pytest.mark.model

TEXTS = {
    "db": "We store customer records in PostgreSQL.",
    "retry": "Failed requests are attempted again with exponential backoff.",
    "theme": "She prefers a dark colour scheme in her editor.",
}


def read_texts(digests):
    return {digest: [TEXTS.get(digest, digest)] for digest in digests}


def stored(vectors):
    return sorted(digest for digest, _ in vectors.nearest("anything", 1000))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "cache" / "vectors.db"


@pytest.fixture
def vectors(path, model):
    vectors = VectorCache(path, model)
    vectors.update(TEXTS, read_texts)
    return vectors


def test_texts_are_found_by_meaning(vectors):
    (best, cosine), (_, runner_up) = vectors.nearest("which database?", 2)
    assert best == "db"
    assert cosine > runner_up
    assert vectors.cosines("which database?", ["db", "absent"]) == {"db": [pytest.approx(cosine)]}
    assert vectors.cosines(TEXTS["db"], ["db"])["db"] == pytest.approx([1], abs=0.001)
    assert vectors.nearest("which database?", 0) == []


def test_a_filter_applies_before_the_limit(vectors):
    assert [digest for digest, _ in vectors.nearest("which database?", 1, ["theme"])] == ["theme"]
    assert vectors.nearest("which database?", 1, ["absent"]) == []


def test_each_part_of_a_text_has_its_own_cosine(vectors):
    vectors.update(["parts"], lambda _: {"parts": list(TEXTS.values())})
    assert vectors.cosines(TEXTS["retry"], ["parts"])["parts"][1] == pytest.approx(1, abs=0.001)


def test_a_vector_does_not_depend_on_its_batch(vectors, tmp_path, model):
    alone = VectorCache(tmp_path / "alone.db", model)
    alone.update(["db"], read_texts)
    assert alone.cosines("storage", ["db"]) == vectors.cosines("storage", ["db"])


def test_only_missing_texts_are_read(vectors, path, model):
    asked, steps = [], []
    VectorCache(path, model).update(
        [*TEXTS, "a", "a", "b", "c"],
        lambda digests: asked.extend(digests) or read_texts(digests),
        progress=lambda done, total: steps.append((done, total)),
    )
    assert (asked, steps) == (["a", "b", "c"], [(3, 3)])


def test_odd_and_vanished_texts(vectors):
    odd = {"empty": "", "huge": "word " * 200_000, "broken": "\ud800\0 記憶"}
    vectors.update([*odd, "vanished"], lambda _: {name: [text] for name, text in odd.items()})
    assert stored(vectors) == sorted([*TEXTS, *odd])


def test_another_writer_s_changes_are_noticed(vectors, path, model):
    other = VectorCache(path, model)
    assert stored(vectors) == ["db", "retry", "theme"]
    other.prune(["db", "retry"])
    other.update(["new"], read_texts)
    assert stored(vectors) == ["db", "new", "retry"]
    other.prune(["retry", "new"])
    other.update(["db"], read_texts)
    assert stored(vectors) == ["db", "new", "retry"]
    path.unlink()
    other.update(["theme"], read_texts)
    assert stored(vectors) == ["theme"]


def test_pruning_leaves_no_trace(vectors, path):
    vectors.prune([])
    assert stored(vectors) == []
    assert not any(b"theme" in file.read_bytes() for file in path.parent.iterdir())


@pytest.mark.parametrize(
    "damage",
    ["garbage", "cut", "DROP TABLE state", "UPDATE vectors SET vector = x'00' WHERE id = 2"],
)
def test_a_damaged_file_is_rebuilt(vectors, path, model, damage):
    vectors.prune(TEXTS)  # This moves the write-ahead log into the file.
    if damage in ("garbage", "cut"):
        path.write_bytes(b"garbage" * 999 if damage == "garbage" else path.read_bytes()[:5000])
    else:
        with closing(sqlite3.connect(path)) as database:
            database.executescript(damage)
    reopened = VectorCache(path, model)
    assert stored(reopened) == []
    reopened.update(TEXTS, read_texts)
    assert stored(reopened) == stored(vectors) == sorted(TEXTS)


def test_writers_can_race_to_create_the_file(path, model):
    def write(number):
        VectorCache(path, model).update([f"own {number}", *TEXTS], read_texts)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, range(4)))
    assert len(stored(VectorCache(path, model))) == 4 + len(TEXTS)
