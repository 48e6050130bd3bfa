from rememo.core.format.note import Note


def test_a_fault_is_named_by_its_line_in_the_file():
    note = Note.parse(b"---\ntype: user\nname: Rounding: who pays\n---\nText")
    assert note.problem.endswith("near line 3 (a value with a colon needs quotes)")
