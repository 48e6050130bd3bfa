"""What `Memory` returns. `--json` prints the same fields. Later releases may add fields.

Import every record from here: the modules only group them by subject.
"""

# ruff: noqa: F403

from rememo.records.admin import *
from rememo.records.notes import *
from rememo.records.recall import *
from rememo.records.review import *
from rememo.records.sharing import *
