import pytest

from rememo.core.text import both_ends, decode, decodes_faithfully, headline

WESTERN = "Não há ação: “café” for 5 €\n"


@pytest.mark.parametrize(
    "data",
    [
        *(WESTERN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        f"\ufeff{WESTERN}".encode("utf-16-be"),
        WESTERN.replace("\n", "\r\n").encode("cp1252"),
    ],
)
def test_text_reads_the_same_however_it_was_saved(data):
    assert (decode(data), decodes_faithfully(data)) == (WESTERN, True)


@pytest.mark.parametrize(
    "data", ["Счета".encode("cp1251"), "請求書".encode("shift_jis"), "東京".encode()[:-1]]
)
def test_other_bytes_still_read_and_are_known_to_be_garbled(data):
    assert decode(data) and not decodes_faithfully(data)


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("short enough", "short enough"),
        ("one two\nthree four five six", "one two|six"),
        ("x" * 30, f"{'x' * 9}|{'x' * 9}"),
        (" " * 30, ""),
    ],
)
def test_a_long_text_is_cut_to_its_ends_between_words(text, ends):
    assert both_ends(text, 9, "|") == ends


def test_a_headline_ends_at_a_word_unless_that_would_leave_little():
    assert headline("Please read the long manual", 20) == "Please read the…"
    assert headline("Read /srv/docs/a/b/c/d/e", 20) == "Read /srv/docs/a/b/…"
