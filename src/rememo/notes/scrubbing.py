"""Finds a purged note's words in other text: its sentences, its key, and its peculiar words."""

import re
from collections.abc import Callable
from typing import Any

from rememo.index.vocabulary import EVERYDAY_WORDS, content_words
from rememo.text import sentences

MASK = "[forgotten]"
_WORD_START = r"(?:(?<![^\W_])|(?<=%[0-9A-F]{2}))"  # also in a quoted link: my%20word
_SHORTEST_SENTENCE = 8
_SHORTEST_WORD = 6  # shorter ones are too often part of something else


class Scrubber:
    def __init__(self, texts: list[str], path: str, is_peculiar: Callable[[str], bool]) -> None:
        phrases = {part.lower().strip("-.!? ") for text in texts for part in sentences(text)}
        phrases = {phrase for phrase in phrases if len(phrase) >= _SHORTEST_SENTENCE}
        words = {word for text in [*texts, path] for word in content_words(text)} - EVERYDAY_WORDS
        words = {word for word in words if len(word) >= _SHORTEST_WORD and is_peculiar(word)}
        # Without its ending, so that "berries" goes with "berry".
        stems = {word[:-1] if len(word) > 8 and word.isalpha() else word for word in words}
        self._patterns = {
            phrase: re.escape(phrase) for phrase in sorted(phrases, key=len, reverse=True)
        }
        self._patterns[f":{path.lower()}"] = rf"(?<=:){re.escape(path)}(?![\w/-])"
        self._patterns |= {stem: rf"{_WORD_START}{re.escape(stem)}\w*" for stem in stems}

    def finds(self, text: str) -> bool:
        return self.text(text) != text

    def text(self, text: str) -> str:
        lowered = text.lower()
        for clue, pattern in self._patterns.items():
            if clue in lowered:
                text = re.sub(pattern, MASK, text, flags=re.I)
        return text

    def json(self, value: Any, *, is_data: bool = False) -> Any:
        """Top-level names are ours; below them, names can be text too."""
        if isinstance(value, dict):
            return {
                self.text(name) if is_data else name: self.json(item, is_data=True)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self.json(item, is_data=True) for item in value]
        return self.text(value) if isinstance(value, str) else value
