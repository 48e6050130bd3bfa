"""The scratch folder into which scripts/install-hosts puts the programs that tests run."""

import os
import tempfile
from pathlib import Path

DEFAULT_TOOLS = Path(tempfile.gettempdir(), "rememo-test-tools")
TOOLS = Path(os.environ.get("REMEMO_TEST_TOOLS") or DEFAULT_TOOLS).resolve()
