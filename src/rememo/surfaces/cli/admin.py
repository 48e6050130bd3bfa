"""Commands that look after the installation."""

import json
import re

import click

from rememo import records
from rememo.core.period import local_time
from rememo.core.text import counted
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import Command, Group, memory

_global = click.option("--global", "global_", is_flag=True, help="For every project.")


@click.command(cls=Command)
def status() -> None:
    """Show this project's folder, counts, jobs and last error."""
    output.emit(memory().status(), _status)


@click.group(cls=Group)
def config() -> None:
    """Show or change the settings."""
    output.emit(memory().config(), lambda found: output.table(map(_setting, found.settings)))


@config.command("set")
@click.argument("key")
@click.argument("value")
@_global
def config_set(key: str, value: str, global_: bool) -> None:
    """Change a setting, by default for this project only."""
    output.emit(memory().config_set(key, value, global_=global_), _changed)


@config.command("unset")
@click.argument("key")
@_global
def config_unset(key: str, global_: bool) -> None:
    """Remove a setting, so that the global value or the default applies."""
    output.emit(memory().config_set(key, None, global_=global_), _changed)


@click.command(cls=Command)
def reindex() -> None:
    """Rebuild the search index, and fetch the embedding model.

    The model is fetched only if `rememo[semantic]` is installed.
    """
    with output.progress("Indexing") as progress:
        result = memory().reindex(progress=progress)
    output.emit(result, lambda r: f"Indexed {_counts(r)}.")


@click.group(cls=Group)
def jobs() -> None:
    """List background jobs, such as summaries and syncs."""
    output.emit(memory().jobs(), _jobs)


@jobs.command("run")
def jobs_run() -> None:
    """Run every pending job now."""
    output.emit(memory().jobs_run(), _jobs)


@jobs.command("retry")
@click.argument("job_id", metavar="ID")
def jobs_retry(job_id: str) -> None:
    """Queue a failed job again."""
    output.emit(memory().jobs_retry(job_id), _jobs)


@click.command(cls=Command)
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print a shell completion script.

    Load it with `eval "$(rememo completion bash)"`.
    """
    from click import shell_completion

    root = click.get_current_context().find_root().command
    writer = shell_completion.get_completion_class(shell) or shell_completion.BashComplete
    script = writer(root, {}, "rememo", "_REMEMO_COMPLETE").source()
    output.emit({"script": script}, lambda found: found["script"])


def _counts(found: records.Indexed | records.Status) -> str:
    counts = {"note": found.notes, "message": found.messages, "commit": found.commits}
    return ", ".join(counted(number, noun) for noun, number in counts.items())


def _status(found: records.Status) -> str:
    calls = f"{found.summarizer} ({counted(found.summarizer_calls_today, 'call')} today)"
    rows = {
        "Project": f"{found.project} ({found.project_id})",
        "Folder": found.folder,
        "Mode": found.mode,
        "Switched off": ", ".join(found.switched_off) or "nothing",
        "Holds": _counts(found),
        "Search": found.search,
        "To review": f"{found.waiting}: run `rememo review`" if found.waiting else "nothing",
        "Jobs": f"{found.pending_jobs} pending, {found.failed_jobs} failed",
        "Summarizer": calls if found.summarizer else "none",
        "Last checkpoint": _in_local_time(found.last_checkpoint) or "none",
        "Last error": _in_local_time(found.last_error) or "none",
    }
    return output.table([output.dim(name), value] for name, value in rows.items())


def _in_local_time(text: str) -> str:
    return re.sub(r"\d{4}-\d\d-\d\dT[\d:]{8}Z", lambda moment: local_time(moment[0]), text)


def _setting(setting: records.Setting) -> list[str]:
    origin = "" if setting.origin == "default" else f"({setting.origin})"
    return [
        output.key(setting.name),
        json.dumps(setting.value, ensure_ascii=False),
        output.dim(origin),
    ]


def _changed(setting: records.Setting) -> str:
    return output.table([_setting(setting)])


def _jobs(found: records.JobList) -> str:
    rows = (
        [output.key(j.id), j.status, counted(j.attempts, "attempt"), j.error] for j in found.jobs
    )
    return output.table(rows) or "No jobs."
