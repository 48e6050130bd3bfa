"""Throwaway stores for the benchmarks of recall, with or without the embedding model."""

import contextlib
import functools
import tempfile
from pathlib import Path

from benchmarks import scratch
from rememo import Memory
from rememo.store.semantic.model import DEFAULT_MODEL, Model

_downloads = tempfile.TemporaryDirectory(prefix="rememo-models-")


def add_options(parser, is_optional=True, has_data=True):
    if has_data:
        parser.add_argument("data", type=Path)
    if is_optional:
        parser.add_argument("--semantic", action="store_true", help="with the [semantic] extra")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a hub name or a folder")


def model_of(args):
    return args.model if args.semantic else None


@functools.cache
def folder_of_model(name):
    model = Model(name, Path(_downloads.name))
    model.fetch()
    return str(model.folder)


@contextlib.contextmanager
def empty(model):
    """Yields (the repository, its memory). With no `model`, recall goes by words alone."""
    on_disk = model and folder_of_model(model)
    with scratch.repository() as folder, Memory(folder) as memory:
        memory.config_set("semantic.enabled", bool(model))
        if model:
            memory.config_set("semantic.model", on_disk)
        yield folder, memory


def index(memory):
    """Also makes the vectors, as the worker would."""
    if warnings := memory.reindex().warnings:
        raise SystemExit("\n".join(warnings))
