"""The examples in the manual, so that tests can run them."""

import re
from pathlib import Path


def python_examples(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text("utf-8")
    return re.findall(r"(?ms)^```python\n(.*?)^```", text)
