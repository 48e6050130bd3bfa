import pytest

from rememo.core.events import ToolUse
from rememo.rules.moments import has_words, is_before


@pytest.mark.parametrize(
    ("moment", "command"),
    [
        ("git push", "git push"),
        ("git push", "cd api && GIT_TRACE=1 git -C .. push -u origin main | tail -1"),
        ("git push", "sudo /usr/bin/git --no-pager -c a=b push"),
        ("git push", "for r in a b; do (git push $r); done"),
        ("git push", "bash -lc 'make && git push'"),
        ("git push", 'echo "$(git push)"'),
        ("git push --force", "git push origin main --force"),
        ("git push origin main", "git push -u origin main"),
        ("gh pr create", "gh --repo a/b pr create --fill"),
        ("rm -rf", "rm -f -r build"),
        ("pytest", "timeout 60 uv run pytest -q"),
        ("uv run pytest", "uv run pytest -q"),
        ("./deploy.sh", "scripts/deploy.sh prod"),
        ("./deploy.sh", "bash deploy.sh prod"),
        ("npm run build", "timeout 60 npm run build"),
        ("python -m pytest", "uv run python -m pytest -q"),
        ("CI=1 make", "CI=1 make all"),
        ("git push", "timeout 9 sh -c 'make && git push'"),
        ("git push", 'eval "git push"'),
        ("git push", '& "C:\\Program Files\\Git\\bin\\Git.EXE" push'),
        ("git push", 'powershell.exe -NoProfile -Command "cd api; git push"'),
        ("npm publish", "cmd /c npm.cmd publish"),
        ("kubectl delete -n prod", "kubectl -n prod delete pod api"),
        ("kubectl delete --context=prod", "kubectl delete pod api --context prod"),
        ("git commit -m 'wip: save'", 'git commit -am "wip: save"'),
    ],
)
def test_a_command_is_the_moment(moment, command):
    assert is_before(moment, ToolUse(command=command))


@pytest.mark.parametrize(
    ("moment", "command"),
    [
        ("git push", "git stash push"),
        ("git push", "git --no-pager stash push"),
        ("git push", "git commit -m 'then git push'"),
        ("git push", "cat > notes <<'EOF'\ngit push\nEOF"),
        ("git push", "# git push\nls"),
        ("git push", "git pushy"),
        ("git push", "git"),
        ("git push --force", "git push --force-with-lease"),
        ("git push --force", "git push && rm --force a"),
        ("rm -rf", "rm -r build"),
        ("find -delete", "find . -maxdepth 1 -ls"),
        ("kubectl delete -n prod", "kubectl delete -n test pod api"),
        ("pytest", "uv run --with pytest ruff"),
        ("finish", "finish"),
        ("tool:Bash", "echo tool:Bash"),
    ],
)
def test_a_lookalike_is_not(moment, command):
    assert not is_before(moment, ToolUse(command=command))


@pytest.mark.parametrize(
    ("called", "is_it"),
    [
        ("mcp__tracker__create_issue", True),
        ("mcp_tracker_create_issue", True),
        ("tracker-create_issue", True),
        ("mcp__tracker__get_issue", False),
        ("mcp__wiki__create_issue", False),
    ],
)
def test_a_tool_is_known_under_each_hosts_name(called, is_it):
    assert is_before("tool:mcp__tracker__create_issue", ToolUse(name=called)) == is_it
    assert is_before("tool:WebFetch", ToolUse(name="web_fetch"))


@pytest.mark.parametrize(
    ("line", "words", "has"),
    [
        ("gh pr create --draft --fill", "--draft", True),
        ("gh pr create --title 'not --draft'", "--draft", False),
        ("make -j4 lint && git commit", "make lint", True),
        ("git commit -m 'make lint pass'", "make lint", False),
        ("make build; lint", "make lint", False),
        ("CI=1 npm test", "CI=1", True),
        ('pytest -q -m "not slow"', "-m 'not slow'", True),
        ("go test -cover -parallel 4", "-race", False),
        ("uv run .venv/bin/pytest -q", "pytest", True),
        ("bash scripts/lint.sh", "./lint.sh", True),
    ],
)
def test_a_line_has_words_only_outside_quotes(line, words, has):
    assert has_words(line, words) == has
