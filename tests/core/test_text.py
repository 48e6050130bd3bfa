import pytest

from rememo.core.text import both_ends, decode, headline, is_unicode

WESTERN = "Não há ação: “café” for 5 €\n"


@pytest.mark.parametrize(
    "data",
    [
        *(WESTERN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32")),
        f"\ufeff{WESTERN}".encode("utf-16-be"),
        WESTERN.replace("\n", "\r\n").encode(),
    ],
)
def test_text_reads_the_same_however_it_was_saved(data):
    assert (decode(data), is_unicode(data)) == (WESTERN, True)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (WESTERN, "cp1252"),
        ("Costs £5", "cp1252"),
        ("Faktury zaokrąglamy w górę.", "cp1250"),
        ("Деплой только по вторникам.", "cp1251"),
        ("База данных на порту 5432.", "koi8-r"),
        ("デプロイは火曜日のみ。", "shift_jis"),
        ("只在星期二部署。", "gbk"),
    ],
)
def test_a_short_text_in_a_legacy_encoding_is_read_and_known_to_be_a_guess(text, encoding):
    data = text.encode(encoding)
    assert (decode(data), is_unicode(data)) == (text, False)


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
