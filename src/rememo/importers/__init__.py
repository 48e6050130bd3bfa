"""Brings in what other tools remember."""

from pathlib import Path

from rememo.errors import BadInput
from rememo.importers.chat import import_chats
from rememo.index.sweep import Progress
from rememo.records import Imported
from rememo.workspace import Workspace


def run_import(
    workspace: Workspace, kind: str, path: Path | None, dry_run: bool, progress: Progress | None
) -> Imported:
    if kind != "chat" or not path:
        raise BadInput("Use: rememo import chat FILE.")
    return import_chats(workspace, path, dry_run)
