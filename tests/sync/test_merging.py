import pytest

from rememo.core.format.note import Note
from rememo.core.merge import merge_lines
from rememo.sync.note_merge import merge


@pytest.mark.parametrize(
    ("base", "kept", "other", "merged"),
    [
        ("a b", "a b x", "a b y", "a b x y"),
        ("a b", "a B", "a b y", "a B y"),
        ("a b", "A b", "a B", "A B"),
        ("a b c", "a c", "a b", "a"),
        ("a b c", "a c", "a B c", "a B c"),
        ("a b c", "A B c", "a B C", "A B C"),
        ("a", "a x y", "a y", "a x y"),
        ("", "title x", "title y", "title x y"),
        ("a", "a ``` x ```", "a ``` y ```", "a ``` x ``` ``` y ```"),
    ],
)
def test_edits_of_different_lines_are_all_kept(base, kept, other, merged):
    base, kept, other, merged = ("\n".join(text.split()) for text in (base, kept, other, merged))
    assert merge_lines(base, kept, other) == (merged, False)
    assert merge_lines(base, merged, other) == (merged, False)


def test_two_rewrites_are_not_interleaved():
    assert merge_lines("a\nb", "x1\nx2\nb", "y1\ny2\nb\nz") == ("x1\nx2\nb\nz", True)


def test_two_rewrites_may_follow_each_other():
    merged = merge_lines("a\nb", "x1\nx2\nb", "y1\ny2\nb", keep_both=True)
    assert merged == ("x1\nx2\ny1\ny2\nb", True)


def note(header, body="text"):
    return f"---\n{header}\n---\n{body}\n".encode()


def test_frontmatter_merges_by_field_and_keeps_comments():
    merged = merge(
        note("name: Old\ntags: [a, b]\nstatus: open\nextra: {k: v}"),
        note("# ours\nname: New\ntags: [b, c]\nstatus: open\nextra: {k: v, ours: x}"),
        note("# theirs\nname: Old\ntags: [a, b, d]\nextra: {k: v, theirs: y}\nowner: me"),
    )
    result = Note.parse(merged.content)
    assert result.fields == {
        "name": "New",
        "tags": ["b", "c", "d"],
        "extra": {"k": "v", "ours": "x", "theirs": "y"},
        "owner": "me",
    }
    assert "# ours" in result.header and "# theirs" in result.header
    assert merged.set_aside is None


def test_the_later_version_stays_and_the_other_is_set_aside():
    ours, theirs = note("name: A\nupdated: 2031-01-01"), note("name: B\nupdated: 2031-01-02")
    assert merge(note("name: Old"), ours, theirs)[:2] == (theirs, ours)


@pytest.mark.parametrize(
    "encode",
    [
        lambda t: t.replace("\n", "\r\n").encode(),
        lambda t: t.encode("utf-16"),
        lambda t: t.encode("utf-8-sig"),
    ],
)
def test_saving_in_another_encoding_is_no_clash(encode):
    ours = encode(note("name: É", "a\nb\nx").decode())
    merged = merge(note("name: É", "a\nb"), ours, note("name: É", "a\nb\ny"))
    assert (Note.parse(merged.content).body, merged.set_aside) == ("a\nb\nx\ny", None)


@pytest.mark.parametrize("theirs", [note("name: [broken"), note("name: A", "y" * 600_000)])
def test_what_cannot_be_merged_is_set_aside_whole(theirs):
    ours = note("name: A", "x" * 600_000)
    assert merge(None, ours, theirs)[:2] == (ours, theirs)


def test_what_only_one_machine_redacts_stays_whole_on_the_other(machine, remote, tmp_path):
    addon = tmp_path / "desktop-home/addons/badges/__init__.py"
    addon.parent.mkdir(parents=True)
    pattern = "@hookimpl\ndef secret_patterns(): return {'badge': 'B#[0-9]+'}"
    addon.write_text(f"from rememo.addons import hookimpl\n{pattern}")
    laptop, desktop = machine("laptop"), machine("desktop")
    laptop.write("plan", "one\ntwo\nWear B#4471.")
    for memory in (laptop, desktop, laptop, desktop):
        memory.sync(remote=remote)
    assert (laptop.sync().sent, desktop.sync().sent) == (0, 0)
    assert "[redacted badge]" in desktop.show("plan").body

    desktop.replace("plan", "one", "ONE")
    desktop.sync()
    assert laptop.sync().clashes == ()
    assert laptop.show("plan").body == "ONE\ntwo\nWear B#4471."
