import pytest

from rememo.core import shell

PUSH = ("git", "push")


@pytest.mark.parametrize(
    "line",
    [
        "make && git push",
        "make || git push; ls",
        "git push 2>&1 | tail -3",
        "(cd app; git push)",
        "{ git push; } > log &",
        "echo $(git push)",
        'OUT="$(git push)"',
        "echo `git push`",
        "for r in a b; do git push; done",
        "until git push; do sleep 1; done",
        "if git push; then echo ok; fi",
        "bash -c 'make && git push'",
        "/bin/bash -euo pipefail -c \"sh -lc 'git push'\"",
        "GIT_TRACE=1 A='b c' git push",
        "git \\\n  push",
        "'git' \"push\"",
        "cat > notes <<EOF\nit's done\nEOF\ngit push",
        "git commit -F - <<EOF && git push\nFix it\nEOF",
        "git commit -m \"$(cat <<'EOF'\nDon't (ever) fail\nEOF\n)\" && git push",
        "make && " * 3000 + "git push",
    ],
    ids=lambda line: line[:50],
)
def test_a_command_is_seen_wherever_it_runs(line):
    assert PUSH in shell.commands(line)


@pytest.mark.parametrize(
    "line",
    [
        "echo 'a; git push'",
        'git commit -m "make && git push"',
        "echo '$(git push)'",
        "ls # ; git push",
        "cat > run.sh <<EOF\ngit push\nEOF",
        "cat <<-'EOF' | tee run.sh\n\tmake && git push\n\tEOF",
        'git commit -m "$(cat <<EOF\ngit push\nEOF\n)"',
        "python - <<EOF\ngit push\n",
        "python -c 'git push'",
        "echo a\\; git push",
    ],
)
def test_text_is_not_a_command(line):
    assert shell.commands(line) and PUSH not in shell.commands(line)


@pytest.mark.parametrize(
    ("line", "is_hidden"),
    [
        ("make | tail", True),
        ("echo $(make)", True),
        ("make; DONE=1", True),
        ("for t in a b; do make $t; done", True),
        ("OUT=$(make)", False),
        ("make && echo $(date)", False),
        ("CI=1 make > log 2>&1", False),
    ],
)
def test_whether_the_exit_status_is_the_works_own(line, is_hidden):
    assert shell.hides_status(line) == is_hidden


@pytest.mark.parametrize(
    "launcher",
    [
        "",
        "A='b c' sudo -n -u deploy env B=1",
        "time nice -n 5",
        "timeout -k 5 -s KILL 10s",
        "xargs -n 1 -I {}",
        "command",
        "uv run --with rich",
        "npx -y",
        ".venv/bin/python3 -m",
    ],
)
def test_a_launcher_is_seen_through(launcher):
    (words,) = shell.commands(f"{launcher} git push", with_variables=True)
    assert " ".join(words).startswith(launcher[:2]) and shell.without_launcher(words) == PUSH


@pytest.mark.parametrize("words", [("sudo",), ("command", "-v", "git"), ("echo", "sudo", "ls")])
def test_what_launches_nothing_stays_whole(words):
    assert shell.without_launcher(words) == words
