"""What all summarizers share: their settings, their signature and their limits."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from rememo.core.config.settings import Settings
from rememo.store.state.queue import Hopeless

LONGEST_ANSWER = 1024 * 1024  # bytes


class Refused(Hopeless):
    """The model, or a filter before it, will not answer this prompt. It may answer another."""


class ModelSetup(NamedTuple):
    """The `summarizer.*` settings, and a folder outside every project to run programs in."""

    command: str
    preset: str
    model: str
    url: str
    key_variable: str
    timeout: int
    folder: Path
    max_tokens: int = 0  # 0 leaves it to the preset

    @classmethod
    def of(cls, settings: Settings, folder: Path) -> "ModelSetup":
        return cls(
            settings.text("summarizer.command"),
            settings.text("summarizer.preset"),
            settings.text("summarizer.model"),
            settings.text("summarizer.url"),
            settings.text("summarizer.key_variable"),
            settings.number("summarizer.timeout"),
            folder,
            settings.number("summarizer.max_tokens"),
        )


Summarizer = Callable[[str, ModelSetup], str]
