"""The architecture's page names only what exists."""

import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

PAGE = (Path(__file__).parents[1] / "docs" / "architecture.md").read_text(encoding="utf-8")
PLACES = sorted(set(re.findall(r"`(?!src/|tests/)(\w+/[\w/.]*)`", PAGE)))


@pytest.mark.parametrize("place", PLACES)
def test_a_named_place_exists(place):
    path, _, name = place.removesuffix("__init__").rstrip("/").partition(".")
    assert resolve_name(f"rememo.{path.replace('/', '.')}:{name}")
