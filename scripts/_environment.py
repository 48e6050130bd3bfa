"""Creates the checkout's virtual environment, and keeps it in step with the requirements."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PINS = ROOT / "requirements-dev.txt"


def prepare(*, for_development):
    """Returns the folder that holds the environment's programs."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("rememo needs Python 3.11 or later.")
    folder = Path(os.environ.get("REMEMO_VENV") or ROOT / ".venv")
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    inputs = (ROOT / "pyproject.toml").read_bytes() + PINS.read_bytes() + bytes(ROOT)
    wanted = hashlib.sha256(inputs).hexdigest()
    mark = folder / ("development.stamp" if for_development else "core.stamp")
    if not mark.exists() or mark.read_text(encoding="utf-8") != wanted:
        print(f"Setting up {folder} ...", file=sys.stderr)
        if not (folder / "pyvenv.cfg").exists():
            venv.create(folder, with_pip=True, symlinks=os.name != "nt")
        pins = ["-r" if for_development else "-c", str(PINS)]
        pip = [str(programs / "python"), "-m", "pip", "install", "-qq", *pins, "-e", str(ROOT)]
        if subprocess.run(pip, stdout=sys.stderr, stdin=subprocess.DEVNULL).returncode:
            sys.exit("The install failed; pip's reason is above.")
        # Hooks start cold, and PYTHONDONTWRITEBYTECODE would have them compile every time.
        subprocess.run([pip[0], "-m", "compileall", "-q", str(ROOT / "src")], check=False)
        mark.write_text(wanted, encoding="utf-8")
    return programs
