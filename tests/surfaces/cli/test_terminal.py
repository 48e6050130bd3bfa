"""What a person sees and is asked in a terminal."""

from support.past_sessions import PastSession
from support.user import in_terminal

LONG = "Reply to each review comment that you fixed, and fetch them with `gh api --paginate` first."


def test_long_lines_break_between_words_and_keep_commands_whole(memory, repo, user):
    memory.rule_add(LONG)
    PastSession(repo, "s1").user(LONG).assistant("Done.")
    memory.import_("transcripts")

    rules = in_terminal(repo, "rule", "list", columns=72)
    sessions = in_terminal(repo, "sessions", columns=40)

    assert "and fetch them with\n  `gh api --paginate` first." in rules
    assert "\n  About: Reply to each review comment\n  that you fixed," in sessions
    assert f"Reopen: {memory.sessions().sessions[0].resume}\n" in sessions
    assert LONG in user.run("rule", "list").stdout


def test_a_filtered_list_of_sessions_is_bounded_unless_a_program_asks(memory, repo, user):
    for number in range(32):
        PastSession(repo, f"s{number}").user(f"Fix till {number}.").assistant("Done.")
    memory.import_("transcripts")
    shown = user.run("sessions", "--since", "2000-01-01").stdout
    assert shown.count("About: ") == 30 and "2 earlier" in shown
    assert user.run("sessions", "--since", "2000-01-01", "--json").stdout.count('"host"') == 32


def test_review_starts_with_what_was_said_most_and_can_be_left(memory, repo):
    sayings = ["Never push to main.", "Never use tabs.", "Never use tabs.", "Always sign commits."]
    for number, said in enumerate(sayings):
        session = PastSession(repo, f"s{number}").user(said).assistant("Understood.")
        memory.checkpoint(host="claude-code", transcript=session.path)
        memory.jobs_run()
    assert "No rules yet" not in in_terminal(repo)

    shown = in_terminal(repo, "review", typed="o\na\nq\n")

    assert "2 of 3" in shown and "3 of 3" not in shown
    assert [rule.text for rule in memory.rule_list().rules] == ["Never use tabs."]
    assert len(memory.review().proposals) == 2


def test_no_command_is_cut_short_in_the_help(user):
    assert "...\n" not in user.run("--help").stdout.partition("Every day:")[2]
