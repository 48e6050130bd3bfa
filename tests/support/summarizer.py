"""A summarizer command that answers from a script, and keeps the prompts that it was given."""

import json
import shlex


def answer(**fields):
    return json.dumps({"objective": "Fix the CSV export", **fields})


def fact(text, message=1, **fields):
    return {"text": text, "topic": "setup", "scope": "project", "message": message, **fields}


class ScriptedSummarizer:
    def __init__(self, folder):
        self._folder = folder
        folder.mkdir()
        self.command = (
            f"cd {shlex.quote(str(folder))}; n=$(( $(ls | grep -c prompt) + 1000 )); "
            "cat > prompt-$n; cat answer-$n 2>/dev/null || cat last"
        )
        self.says(answer())

    def says(self, *answers):
        """The answers to the coming calls. The last one repeats."""
        for number, text in enumerate(answers[:-1], 1000 + len(self.prompts)):
            (self._folder / f"answer-{number}").write_text(text, encoding="utf-8")
        (self._folder / "last").write_text(answers[-1], encoding="utf-8")

    @property
    def prompts(self):
        return [path.read_text("utf-8") for path in sorted(self._folder.glob("prompt-*"))]


def data_in(prompt):
    """The JSON lines between the prompt's tags."""
    return [json.loads(line) for line in prompt.split("\n") if line[:2] == '{"' and line[-1] == "}"]
