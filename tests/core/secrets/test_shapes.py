"""Redaction over many shapes, with generated secrets and generated surroundings."""

import random
import string

import pytest

from rememo.core.secrets.redaction import redact
from support.secret_shapes import KEY_SHAPES, LOOKALIKES, PASSWORD_SHAPES, lines

ALPHANUMERIC = string.ascii_letters + string.digits


def password(rng):
    """As a person or a generator makes one: with both cases and two digits."""
    if rng.random() < 0.3:
        word = rng.choice(["Marmot", "Glacier", "Tr1dent", "Oatcake"])
        return f"{word}{rng.choice(['', '#', '!'])}{rng.randint(13, 9999)}"
    tail = "".join(rng.choices(ALPHANUMERIC, k=rng.randint(6, 14)))
    return f"{rng.choice('BKQ')}{rng.choice('gmr')}{rng.randint(3, 9)}{tail}{rng.randint(0, 9)}"


def key(rng):
    alphabet = rng.choice([ALPHANUMERIC, "0123456789abcdef", ALPHANUMERIC + "_-"])
    return "7c" + "".join(rng.choices(alphabet, k=rng.choice([26, 30, 46]))) + "e4"


@pytest.mark.parametrize(
    ("shape", "make"),
    [(shape, password) for shape in lines(PASSWORD_SHAPES)] + [(s, key) for s in lines(KEY_SHAPES)],
)
def test_only_the_secret_goes_whatever_its_value_and_surroundings(shape, make):
    rng, missed = random.Random(shape), []
    for _ in range(50):
        secret = make(rng)
        before, after = rng.sample(lines(LOOKALIKES), 2)
        clean = redact(f"{before}\n{shape.replace('§', secret)}\n{after}")
        assert redact(clean.text) == (clean.text, ())
        expected = shape.replace("§", f"[redacted {''.join(clean.kinds[:1])}]")
        if clean.text != f"{before}\n{expected}\n{after}":
            missed.append(clean.text)
    assert len(missed) <= 1, missed  # A generated value may happen to read as words.


@pytest.mark.parametrize("text", lines(LOOKALIKES))
def test_lookalikes_are_left_alone(text):
    assert redact(text) == (text, ())


def test_any_text_is_redacted_once_and_for_all():
    """Sync relies on it: two machines must not keep rewriting each other's notes."""
    rng = random.Random(17)
    pieces = [*(PASSWORD_SHAPES + KEY_SHAPES + LOOKALIKES).split(), "İ", "\ud800", "[redacted jwt]"]
    for _ in range(3000):
        parts = (piece + rng.choice(["", " ", " ", "\n"]) for piece in rng.choices(pieces, k=8))
        clean = redact("".join(parts).replace("§", rng.choice([password, key])(rng))).text
        assert redact(clean) == (clean, ())


@pytest.mark.parametrize("gap", ["", "\n", "\n    "])
def test_a_password_column_in_html_goes_however_it_is_laid_out(gap):
    head = ["<table>", "<thead>", "<tr>", "<th>User</th>", "<th>Password</th>", "</tr>", "</thead>"]
    html = gap.join(
        [*head, "<tbody>", "<tr>", "<td>ops7</td>", "<td><b>{}</b></td>", "</tr>", "</tbody>"]
    )
    assert redact(html.format("Marmot#4471")).text == html.format("[redacted password]")


def test_a_long_secret_goes_whole():
    secret = "".join(random.Random(1).choices(ALPHANUMERIC, k=5000))
    for shape in ("client-key-data: §", 'api_key = "§"', "the token is §"):
        assert redact(shape.replace("§", secret)).text == shape.replace("§", "[redacted secret]")


@pytest.mark.parametrize(
    "shape",
    [
        "mysql -p§ shop",
        "sqlcmd -S db -P §",
        "ssh-keygen -t ed25519 -N §",
        "openssl enc -aes256 -k §",
        "htpasswd -nb ops §",
        "echo ops:§ | chpasswd",
        'ConvertTo-SecureString "§" -AsPlainText',
        "sqlplus ops/§@db",
        "https://db.example/shop?user=ops&password=§",
        "shop login --password=§",
        "Admin password: §",
        'The password is "§".',
    ],
)
def test_a_plain_word_goes_where_only_a_password_can_stand(shape):
    assert redact(shape.replace("§", "marigold")).text == shape.replace("§", "[redacted password]")
