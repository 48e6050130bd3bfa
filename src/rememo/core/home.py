"""The folder that holds everything rememo keeps."""

from pathlib import Path

from rememo.core import disk, installation
from rememo.core.text import decode
from rememo.errors import BrokenFile, StorageError

FORMAT = 1


class Home:
    def __init__(self, path: Path | str | None = None) -> None:
        self.path = Path(path or installation.home()).expanduser().resolve()
        self.config = self.path / "config.toml"
        self.personal = self.path / "personal"
        self.projects = self.path / "projects"
        self.addons = self.path / "addons"
        self.state = self.path / "state"
        self.cache = self.path / "cache"
        self.models = self.cache / "models"

    def open(self) -> "Home":
        """Create the home if need be, and refuse one that a newer release wrote."""
        marker = self.path / "format"
        try:
            if not marker.exists():
                disk.make_folder(self.path)
                self.path.chmod(0o700)
                disk.save(marker, b"%d\n" % FORMAT)
            disk.make_folder(self.state)
            found = decode(marker.read_bytes()).strip()
        except OSError as error:
            raise StorageError(
                f"Cannot use {self.path} as the memory folder: {error.strerror}. "
                "Fix its permissions, or point REMEMO_HOME at another folder."
            ) from error
        if found != str(FORMAT):
            raise BrokenFile(
                f"{self.path} is in format {found[:20]!r}, and this rememo reads format {FORMAT}. "
                "Upgrade rememo to a newer release; nothing was changed."
            )
        return self
