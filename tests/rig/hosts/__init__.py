"""One driver for each host, all with the interface of `Driver`."""

from rig.hosts.claude_code import ClaudeCode
from rig.hosts.codex import Codex
from rig.hosts.copilot import Copilot
from rig.hosts.gemini import Gemini
from rig.hosts.opencode import OpenCode, OpenCode2
from rig.hosts.pi import Pi
from rig.hosts.qwen import Qwen
from rig.hosts.tau import Tau

DRIVERS = {
    driver.name: driver for driver in (ClaudeCode, Codex, Gemini, Tau, OpenCode, Copilot, Qwen, Pi)
} | {"opencode-2": OpenCode2}
