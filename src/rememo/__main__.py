"""Picks the hook path or the CLI, before importing either."""

import gc
import sys

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def main() -> None:
    args = sys.argv[1:]
    if args[:1] == ["hook"] and not {"-h", "--help"} & set(args):
        gc.disable()  # The collector would only slow the imports.
        from rememo.surfaces.hooks.command import run as run_hook

        run_hook(args[1:])
    import atexit

    # Collecting garbage during the imports and at exit took a fifth of a short command's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    from rememo.surfaces.cli.main import run

    run(args)


if __name__ == "__main__":
    main()
