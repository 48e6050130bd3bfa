from pathlib import Path

import pytest

from rememo import errors
from rememo.core.secrets.redaction import redact
from support.transcript import Transcript
from support.user import commit, files_holding

TOKEN = "ghp_" + "abcdefghij" * 3 + "klmnop"
HASH = "0123456789abcdef" * 2 + "01234567"
KEY_BLOCK = "-----BEGIN RSA PRIVATE " + "KEY-----\nMIIquokka\n-----END RSA PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        (f"use {TOKEN}.", TOKEN),
        ("sk-ant-" + "api03-x1" * 4, "api03"),
        ("id AKIA" + "QUOKKA0123456789", "QUOKKA"),
        ("xoxb-" + "1234567890-quokka", "quokka"),
        ("eyJhbGciOiJIUzI1." + "eyJzdWIiOiIxMjM0.c2lnbmF0dXJl", "c2lnbmF0dXJl"),
        ("postgres://app:p@ss-w0rd@db.internal/shop", "w0rd"),
        ("export DB_PASSWORD=hunter", "hunter"),
        ("password = hunter", "hunter"),
        ('{"api_key": "quokkaberry"}', "quokkaberry"),
        ("password: hunter2", "hunter2"),
        ("password: correcthorse", "correcthorse"),
        ("the password is Tr0ub4dor&3", "Tr0ub4dor"),
        ("mysql --password 'open sesame' shop", "sesame"),
        ("password='correct horse battery'", "battery"),
        ("Authorization: Bearer abc123def456ghi789", "abc123"),
        (KEY_BLOCK, "MIIquokka"),
        (KEY_BLOCK.partition("\n-")[0] + "A" * 55 + "\n" + "Zz09" * 16, "Zz09"),
        ("pin<private>quokka</private>", "quokka"),
        ("a <private>b <PRIVATE>c</private> quokka</private> d", "quokka"),
        ("never closed <private>quokka", "quokka"),
    ],
)
def test_secrets_are_removed_once(text, secret):
    clean = redact(text)
    assert secret not in clean.text and clean.kinds
    assert redact(clean.text) == (clean.text, ())


@pytest.mark.parametrize(
    "text",
    [
        f"Fixed in {HASH}, id 16c6ba11-c97e-41dc-93e7-5e61e0b2fc51.",
        "The password reset token: refresh it daily. The secret is patience.",
        "Password: see the vault, under shop.",
        "token = lexer.next_token(); password=os.environ['PW']; API_KEY=$KEY; max_token=4096",
        "def login(password: str, api_key: Optional[str] = None)",
        "https://example.org:8443/a@b and git@example.org:a/b.git",
        "A Key<Private> runs from -----BEGIN PRIVATE KEY----- to -----END PRIVATE KEY----- in PEM.",
        "Use scikit-learn or sk-learn for the task-tracking-and-reporting-service.",
        "Wrap it in `<private>` tags. Basic authentication is off; the bearer of bad news.",
    ],
)
def test_hashes_code_and_prose_are_left_alone(text):
    assert redact(text) == (text, ())


def test_a_token_reaches_no_file_by_any_way_in(memory, user, repo, home, tmp_path):
    saved = memory.remember(f"Deploy {HASH} with {TOKEN}", name=f"{TOKEN} x", description=TOKEN)
    assert saved.redacted == ("github-token",) and HASH in memory.show(saved.key).body
    memory.append(saved.key, TOKEN)
    memory.todo_set([{"content": TOKEN}])
    for refused in (lambda: memory.write(TOKEN, "x"), lambda: memory.forget(TOKEN)):
        with pytest.raises(errors.RememoError):
            refused()
    commit(repo, f"Rotate {TOKEN}")
    talk = Transcript(tmp_path / "t.jsonl").user(f"Use {TOKEN}").command(f"curl -H {TOKEN}", 1)
    talk.line(
        "assistant", [{"type": "tool_use", "id": "x", "name": "Bash", "input": {"command": TOKEN}}]
    )
    memory.search("deploy")
    user.hook("UserPromptSubmit", prompt=f"Deploy {HASH} with {TOKEN}")
    user.hook("Stop", transcript_path=talk)
    memory.checkpoint(session="s1", focus=TOKEN)
    memory.jobs_run()
    assert files_holding(home, TOKEN[4:]) == []


def test_a_secret_written_by_hand_stays_in_its_file_and_goes_no_further(memory, home):
    path = Path(memory.write("vault", "x").path)
    path.write_text("Door <private>quokka</private> code\n")
    memory.append("vault", "More")
    assert "<private>quokka</private>" in path.read_text()
    assert "quokka" not in memory.recall("door code").text
    assert files_holding(home, "quokka") == [path]


@pytest.mark.parametrize(
    "line",
    [
        "Takes a Channel<Private>.",
        "Wrap it in <private> tags.",
        "-----BEGIN PRIVATE KEY----- opens.",
    ],
)
def test_an_opener_written_by_hand_costs_no_text(memory, line):
    Path(memory.write("a", "x").path).write_text(f"{line}\nLine two.\n")
    memory.append("a", "Three <private>quokka</private>.")
    assert memory.show("a").body == f"{line}\nLine two.\nThree [redacted private]."


def test_a_new_opener_hides_only_new_text(memory):
    memory.write("a", "The code is unknown for now.\nLine two.")
    memory.replace("a", "unknown", "<private>4821\nor 4822")
    assert memory.show("a").body == "The code is [redacted private] for now.\nLine two."


def test_a_notes_key_is_not_read_as_a_sentence():
    assert not redact("project:das-passwort-fur-staging-ist-xk29fjq7lm-5861dc").kinds
    assert redact("Das Staging-Passwort ist xK29fjq7lm").kinds
    assert redact("Das DB-Passwort-Prod ist xK29fjq7lm").kinds
