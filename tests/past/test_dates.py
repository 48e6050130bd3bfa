import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot change a process's zone")
def test_an_agent_is_told_dates_in_the_users_zone(memory, time_zone):
    path = Path(memory.write("otters", "x").path)
    path.write_text("---\nupdated: 2024-03-06T03:00:00Z\n---\nThe otter queue is drained nightly.")
    time_zone("PST8")
    for told in (memory.recall("when is the otter queue drained?"), memory.brief()):
        assert "2024-03-05" in told.text and "2024-03-06" not in told.text
