"""Finds how a name is spelled on a disk that may ignore letter case or the form of accents."""

import os
import unicodedata
from pathlib import Path

from rememo.store.index.links import folded
from rememo.store.index.selection import FORMS


def on_disk(folder: Path, parts: list[str]) -> list[str]:
    """A path's parts as the disk lists them. Those that do not exist stay as they are."""
    found: list[str] = []
    for part in parts:
        found.append(_listed(folder.joinpath(*found), part))
    return found


def _listed(folder: Path, name: str) -> str:
    forms = {name, *(unicodedata.normalize(form, name) for form in FORMS)}
    answering = [form for form in {*forms, name.swapcase()} if os.path.lexists(folder / form)]
    if not forms.intersection(answering):
        return name
    if len(answering) == 1:  # The disk tells spellings apart, which spares listing the folder.
        return answering[0]
    try:
        names = os.listdir(folder)
    except OSError:
        return name
    alike = (other for other in names if folded(other) == folded(name))
    return name if name in names else next(alike, name)
