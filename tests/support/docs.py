"""The examples in the manual, so that tests can run them."""

import re
from pathlib import Path


def python_example(heading):
    """The first one under that heading of the page on extending rememo."""
    text = (Path(__file__).parents[2] / "docs/extending.md").read_text("utf-8")
    return re.search(rf"(?ms)^## {re.escape(heading)}$.*?^```python\n(.*?)^```", text)[1]
