import subprocess

import pytest

from rememo.core.citations import verify
from rememo.core.citations.citing import cite


class Checkout:
    def __init__(self, root):
        self.root = root

    def git(self, *arguments):
        subprocess.run(["git", *arguments], cwd=self.root, check=True, capture_output=True)

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode("utf-8"))

    def delete(self, path):
        (self.root / path).unlink()

    def cite(self, citation):
        """Cite now, and return the function that judges the citation later."""
        [(cited, seal)] = cite(self.root, [citation], "").items()
        return lambda **options: verify(self.root, cited, seal, **options)

    def named_by(self, text):
        return sorted(cite(self.root, [], text))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "checkout").mkdir()
    return Checkout(tmp_path / "checkout")


@pytest.fixture
def checkout(folder):
    folder.git("init")
    return folder
