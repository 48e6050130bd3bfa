import pytest

from rememo.core.error_signature import signature

TRACEBACK = """Exit code 1
Traceback (most recent call last):
  File "/home/{user}/shop/scan.py", line {line}, in <module>
ImportError: libzbar.so.0: cannot open shared object file"""


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (
            TRACEBACK.format(user="a", line=3),
            "ImportError: libzbar.so.0: cannot open shared object file",
        ),
        ("E   KeyError: 'vat_rate'\n1 failed in 0.31s", "KeyError: 'vat_rate'"),
        (
            "[vet] $ go vet\n[vet] a/b.go:4:2: undefined: oldName\n[vet] ERROR task failed",
            "undefined: oldName",
        ),
        (
            "a.ts(3,9): error TS2304: Cannot find name 'x'.\nFound 1 error.",
            "error TS2304: Cannot find name 'x'.",
        ),
        (
            "\x1b[31merror[E0382]\x1b[0m: use of moved value: `v`\n --> src/main.rs:4:5",
            "error[E0382]: use of moved value: `v`",
        ),
        ("bash: line 1: pnpm: command not found", "pnpm: command not found"),
        ("    a_test.go:9: starting\n--- FAIL: TestRefundTwice (0.04s)\nFAIL", "TestRefundTwice"),
        ("Exit code 1", ""),
        ("make: *** [all] Error 2", ""),
        ("Command failed with exit code 2", ""),
        ("", ""),
    ],
)
def test_the_line_that_names_the_error_is_kept(output, expected):
    assert signature(output) == expected


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (TRACEBACK.format(user="a", line=3), TRACEBACK.format(user="b", line=71)),
        ("panic: bad pointer 0xc000123 after 1.5s", "panic: bad pointer 0xc000fff after 30ms"),
        ("fatal: cannot lock /tmp/run-1/a/db.lock", "fatal: cannot lock /tmp/run-2/a/db.lock"),
        ("error: could not apply 3f2a9c1... Tidy", "error: could not apply 77b0d12... Tidy"),
    ],
)
def test_two_runs_of_one_failure_agree(first, second):
    assert signature(first) == signature(second) != ""


def test_different_failures_differ():
    assert signature("OSError: port 8080 is in use") != signature("OSError: port 5432 is in use")


def test_a_flood_of_output_gives_a_short_signature():
    flood = "".join(f"a.c:{n}:1: error: unknown name n{n} {'x' * 900}\n" for n in range(5000))
    assert 0 < len(signature(flood)) < 500
