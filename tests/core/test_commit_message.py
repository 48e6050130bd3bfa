from rememo.core.commit_message import trim


def test_a_squash_has_neither_its_subject_twice_nor_its_commits_trailers():
    paragraphs = [
        "Round half to even (#12)",
        "* Round half to even",
        "The ledger does.",
        "Signed-off-by: Dev <dev@example.com>",
        "* Test a tip",
        "-" * 9,
        "Co-authored-by: Dev <dev@example.com>",
    ]
    kept = ["Round half to even (#12)", "The ledger does.", "* Test a tip"]
    assert trim("\n\n".join(paragraphs)) == "\n\n".join(kept)


def test_a_paragraph_that_only_looks_like_a_trailer_stays():
    message = "Set the type\n\nContent-Type: must be JSON\n\n* Add a route"
    assert trim(message) == message
