"""`Memory`, the public API, which every surface calls.

A method only names its operation and hands it to `run`, so behaviour belongs in the operation.
One that few commands need is imported inside its method, to keep every other command's start short.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from rememo import records
from rememo.api import other_projects, tokens
from rememo.api.admin import projects, settings, upkeep
from rememo.api.operations import PLAIN, READ, ThreadWorkspaces, change, run
from rememo.api.view import View
from rememo.core.config.options import Value
from rememo.errors import RememoError
from rememo.notes import forget, history, read, slots, todo, write
from rememo.notes.todo import TodoItems
from rememo.recall import results
from rememo.recall.filters import Filters
from rememo.store.fields import Details
from rememo.store.index.sweep import Progress

Choose = Callable[[records.Tidied], Sequence[records.Untidy]]


class Memory:
    """The memory of the project that `directory` is in. Threads may share one.

    Failures raise a subclass of `RememoError`. `agent` names an agent on whose behalf this acts:
    what it pins is then shown as data, not as the user's instructions. `view` is for programs
    that offer the memory to others.
    """

    def __init__(
        self,
        directory: str | Path = ".",
        *,
        agent: str | None = None,
        session: str | None = None,
        view: View | None = None,
    ) -> None:
        self._workspaces = ThreadWorkspaces((view or View()).opener(directory, agent, session))

    def __enter__(self) -> "Memory":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close this thread's database connections. A later call reopens them."""
        self._workspaces.close()

    # Notes

    def remember(
        self,
        text: str,
        *,
        name: str | None = None,
        description: str | None = None,
        type: str | None = None,
        status: str | None = None,
        topic: str | None = None,
        scope: str | None = None,
        supersedes: str | Sequence[str] = (),
        cite: str | Sequence[str] = (),
        when: str | Sequence[str] | None = None,
        path: str | Sequence[str] | None = None,
        expires: str | None = None,
        if_version: str | None = None,
    ) -> records.Saved:
        """Save a new note. If a note already says it, that note gains a source instead.

        `when` lists the requests, symptoms or errors for which the note matters. `path` lists globs
        of the files that it applies to. `expires` is the last day on which it holds. `if_version`
        is the version that the superseded note must have.
        """
        details = Details(name, description, type, status, supersedes, cite, when, path, expires)
        return run(
            self, change("remember"), write.remember, text, details, topic, scope, if_version
        )

    def write(
        self,
        key: str,
        text: str | None = None,
        *,
        if_version: str | None = None,
        force: bool = False,
        name: str | None = None,
        description: str | None = None,
        type: str | None = None,
        status: str | None = None,
        topic: str | None = None,
        scope: str | None = None,
        supersedes: str | Sequence[str] = (),
        cite: str | Sequence[str] = (),
        when: str | Sequence[str] | None = None,
        path: str | Sequence[str] | None = None,
        expires: str | None = None,
    ) -> records.Saved:
        """Create a note. Overwriting one needs `if_version` or `force`.

        With no text, only the given fields of an existing note change. An empty value removes one.
        """
        details = Details(name, description, type, status, supersedes, cite, when, path, expires)
        return run(
            self, change("write"), write.write, key, text, details, topic, scope, if_version, force
        )

    def append(self, key: str, text: str, *, if_version: str | None = None) -> records.Saved:
        """Add a line, creating the note if need be."""
        return run(self, change("append"), write.append, key, text, if_version)

    def replace(
        self,
        key: str | None,
        old: str,
        new: str,
        *,
        if_version: str | None = None,
        match: str | None = None,
    ) -> records.Saved:
        """Replace text that occurs exactly once in a note. Name the note by `key` or `match`."""
        return run(
            self,
            change("replace", searches=bool(match)),
            write.replace,
            key,
            match,
            old,
            new,
            if_version,
        )

    def forget(
        self,
        key: str | None = None,
        *,
        match: str | None = None,
        if_version: str | None = None,
        keep_retired: bool = False,
        purge: bool = False,
        all_projects: bool = False,
        dry_run: bool = False,
    ) -> records.Forgotten:
        """Remove a note, a conversation or a commit. `purge` also wipes a note's every copy.

        What the note superseded is current again, unless `keep_retired` is set.
        """
        how = {"purge": purge, "all_projects": all_projects, "dry_run": dry_run}
        return run(
            self,
            change("forget", searches=True, dry_run=dry_run),
            forget.forget,
            key,
            match,
            if_version=if_version,
            keep_retired=keep_retired,
            **how,
        )

    def purge(
        self,
        text: str | None = None,
        *,
        secrets: bool = False,
        all_projects: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> records.Purged:
        """Mask that text, or with `secrets` whatever redaction finds, wherever it is kept."""
        from rememo.notes.purge.requests import purge_text

        how = {"secrets": secrets, "all_projects": all_projects, "dry_run": dry_run}
        access = change("purge", searches=True, dry_run=dry_run)
        return run(self, access, purge_text, text, progress=progress, **how)

    def show(
        self, key: str, *, around: str | None = None, context: int = 3, project: str | None = None
    ) -> records.Shown:
        """A note, a conversation or a commit. A key that ends in `/` gives a whole topic.

        `[[title]]` in place of a key gives the note that this link leads to.
        `around` is the `ref` of a search hit: only `context` messages on each side of it are given.
        `project` names the project that the key is in, if not this one.
        """
        return run(self, READ, other_projects.show, key, around, context, project)

    def list(
        self,
        *,
        type: str | None = None,
        topic: str | None = None,
        scope: str | None = None,
        status: str | None = None,
        session: str | None = None,
        since: str | None = None,
    ) -> records.NoteList:
        """Notes, newest first. `status` may also be `pinned` or `forgotten`.

        Retired notes are listed only by that status; checkpoints only by type, topic or session.
        """
        wanted = read.ListFilter(type, topic, scope, status, session, since)
        return run(self, READ, read.listing, wanted)

    def history(self, key: str) -> records.History:
        """A note's versions, newest first."""
        return run(self, READ, history.listing, key)

    def restore(self, key: str, version: str, *, if_version: str | None = None) -> records.Saved:
        """Bring back an old version of a note, even of a forgotten one."""
        return run(self, change("restore"), write.restore, key, version, if_version)

    def log(self, *, limit: int = 50, session: str | None = None) -> records.Log:
        """Changes, refusals and what agents were given, newest first."""
        return run(self, PLAIN, read.log, limit, session)

    def check(self, *, strict: bool = False) -> records.Checked:
        """Whether what each note cites is still as it was.

        `strict` also finds dead links and secrets, and reads the team's notes, trusted or not.
        """
        from rememo.notes.check import check

        return run(self, READ, check, strict=strict)

    def edit(self, key: str, editor: Callable[[Path], None]) -> records.Saved:
        """Call `editor` with a draft of the note's whole file, and save what it leaves there.

        If the note changes meanwhile or the text is refused, the error says where the draft is.
        """
        from rememo.notes import edit

        draft = run(self, READ, edit.begin, key)
        try:
            editor(draft.path)
            return run(self, change("edit"), edit.save, draft)
        except RememoError as error:
            raise run(self, PLAIN, edit.keep_draft, draft, error) from error

    def tidy(
        self,
        *,
        only: str | Sequence[str] = (),
        yes: bool = False,
        choose: Choose | None = None,
        progress: Progress | None = None,
    ) -> records.Tidied:
        """Find duplicates, similar, stale and unused notes, and dead links.

        `yes` retires the duplicates, or with `only` all of those kinds. `choose` is given what was
        found, and returns the findings to retire.
        """
        from rememo.notes import tidy

        kinds = tidy.kinds_in(only)
        found = run(self, READ, tidy.survey, kinds, progress)
        agreed = choose(found) if choose else tidy.pick_for_yes(found, kinds) if yes else ()
        return run(self, change("tidy"), tidy.retire, found, agreed) if agreed else found

    # Slots and todo lists

    def slot_list(self) -> records.SlotList:
        """The slots, and how full each is."""
        return run(self, READ, slots.listing)

    def slot_create(
        self,
        label: str,
        *,
        limit: int | None = None,
        scope: str | None = None,
        description: str | None = None,
        read_only: bool = False,
        pinned: bool = True,
    ) -> records.Saved:
        """Create an empty slot. Its text is the note `slots/LABEL`."""
        setup = slots.SlotSettings(limit, description, read_only or None, pinned)
        return run(self, change("slot"), slots.create, label, scope, setup)

    def slot_set(
        self,
        label: str,
        *,
        limit: int | None = None,
        scope: str | None = None,
        description: str | None = None,
        read_only: bool | None = None,
        pinned: bool | None = None,
        accept: bool = False,
        if_version: str | None = None,
    ) -> records.Saved:
        """Change a slot's set-up. `accept` adopts lines that agents added as the user's own."""
        setup = slots.SlotSettings(limit, description, read_only, pinned)
        return run(self, change("slot"), slots.set_up, label, scope, setup, accept, if_version)

    def pin(
        self, key: str, *, pinned: bool = True, accept: bool = False, if_version: str | None = None
    ) -> records.Saved:
        """Put any note in every brief, or take it out. `accept` is as for `slot_set`."""
        setup = slots.SlotSettings(pinned=pinned)
        return run(
            self, change("slot", searches=True), slots.configure, key, setup, accept, if_version
        )

    def slot_delete(self, label: str, *, scope: str | None = None) -> records.Forgotten:
        """Delete a slot. A default slot is only emptied."""
        return run(self, change("slot"), slots.delete, label, scope)

    def todo(self, *, session: str | None = None) -> records.TodoList:
        """This worktree's checklist, or a session's."""
        return run(self, READ, todo.read, session)

    def todo_set(self, items: TodoItems, *, session: str | None = None) -> records.TodoList:
        """Replace the checklist with items (`id`, `content`, `status`), as mappings or as JSON."""
        return run(self, change("todo"), todo.write, items, session)

    # Search, recall and handoffs

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        kind: str | None = None,
        since: str | None = None,
        until: str | None = None,
        file: str | None = None,
        speaker: str | None = None,
        all_projects: bool = False,
    ) -> records.Hits:
        """Notes, messages and commits, best first. With an empty query, the newest matches.

        `kind` is note, message, commit, or checkpoint, which is found only so. `since` and `until`
        are dates, or ages such as `7d`. `speaker` is user or agent.
        """
        return run(
            self,
            READ,
            lambda w: other_projects.search(
                w, query, limit, Filters.parse(w, kind, since, until, file, speaker), all_projects
            ),
        )

    def sessions(
        self,
        *,
        since: str | None = None,
        until: str | None = None,
        branch: str | None = None,
        file: str | None = None,
        limit: int | None = None,
    ) -> records.SessionList:
        """Live and imported sessions, newest first, with what each was about and concluded."""
        from rememo.api.past import list_sessions

        return run(
            self,
            READ,
            lambda w: list_sessions(
                w, Filters.parse(w, None, since, until, file), branch or None, limit
            ),
        )

    def why(self, path: str, *, limit: int = 10) -> records.Why:
        """The notes, commits and sessions behind a file, or behind `PATH:LINE`."""
        from rememo.api.past import why

        return run(self, READ, why, str(path), limit)

    def recall(
        self, prompt: str, *, budget: int | None = None, explain: bool = False
    ) -> records.Context:
        """What an agent would be given along with a prompt; empty if nothing is relevant."""
        from rememo.recall.prompt.deliver import recall

        packed = run(self, READ, recall, prompt, budget=budget)
        return results.context(packed, explain=explain)

    def brief(self, topic: str | None = None, *, budget: int | None = None) -> records.Context:
        """The rules, the latest work and an index of notes, as for an agent without hooks."""
        from rememo.recall.brief.build import brief_on_request

        return results.context(run(self, READ, brief_on_request, topic or "", budget))

    def checkpoint(
        self,
        *,
        host: str | None = None,
        transcript: str | Path | None = None,
        session: str | None = None,
        focus: str | None = None,
    ) -> records.Saved:
        """Save a handoff for the next session now."""
        from rememo.sessions.on_request import checkpoint

        path = Path(transcript) if transcript else None
        return run(self, change("checkpoint"), checkpoint, host, path, session, focus or "")

    # Rules and learning

    def rule_add(
        self,
        text: str,
        *,
        on: str | Sequence[str] = (),
        path: str | Sequence[str] = (),
        unless: str | Sequence[str] = (),
        strict: bool = False,
        scope: str | None = None,
    ) -> records.RuleAdded:
        """Save a rule for every agent. From an agent, it waits in review.

        `on` names its moments: a command's first words, `tool:NAME` or `finish`. `path` lists globs
        of the files that it is about, and `unless` the words that show that it was kept.
        """
        from rememo.rules import manage

        return run(self, change("rule"), manage.add, text, on, path, unless, strict, scope)

    def rule_set(
        self,
        key: str,
        *,
        on: str | Sequence[str] = (),
        path: str | Sequence[str] = (),
        unless: str | Sequence[str] = (),
        strict: bool = False,
        if_version: str | None = None,
    ) -> records.RuleAdded:
        """Give a rule this moment, as for `rule_add`, in place of the one that it has."""
        from rememo.rules.manage import set_moment

        return run(self, change("rule"), set_moment, key, on, path, unless, strict, if_version)

    def rule_list(self) -> records.RuleList:
        """The rules, with how often each was said, sent and said again."""
        from rememo.rules import manage

        return run(self, READ, manage.listing)

    def rule_export(self, file: str | Path) -> records.RulesExported:
        """Write the project's rules into a marked part of a file, such as `AGENTS.md`."""
        from rememo.rules import manage

        return run(self, READ, manage.export, file)

    def learn(
        self,
        *,
        preset: str | None = None,
        command: str | None = None,
        all_projects: bool = False,
        automatic: bool = False,
        dry_run: bool = False,
        confirm: Callable[[records.Learned], bool] | None = None,
        progress: Progress | None = None,
    ) -> records.Learned:
        """Have a model read what the user has typed since the last run, and propose rules.

        `confirm` is given the plan before the first call, and may stop the run by returning False.
        With `automatic` it then also runs by itself, every few sessions.
        """
        from rememo.api.admin.offers import learn_from_now_on
        from rememo.rules.learning import learn

        confirm = (lambda _: False) if dry_run else confirm
        access = change("learn", dry_run=dry_run)
        operation = learn_from_now_on if automatic and not dry_run else learn
        return run(self, access, operation, preset, command, all_projects, confirm, progress)

    def review(self) -> records.Inbox:
        """What waits for the user, the most often said first. An agent is shown none of it."""
        from rememo.learn import review

        return run(self, READ, review.listing)

    def review_accept(
        self,
        proposal_id: str,
        *,
        text: str | None = None,
        scope: str | None = None,
        keep_both: bool = False,
    ) -> records.Saved:
        """Save a proposal, or `text` in its place. With `keep_both` it supersedes nothing."""
        from rememo.learn import review

        return run(
            self,
            change("review", searches=True),
            review.accept,
            proposal_id,
            text,
            scope,
            keep_both,
        )

    def review_reject(self, proposal_id: str) -> records.Proposal:
        """Drop a proposal for good. Lines that someone else pinned are taken out."""
        from rememo.learn import review

        return run(self, change("review", searches=True), review.reject, proposal_id)

    def review_all(self, *, accept: bool, ids: Sequence[str] | None = None) -> records.Reviewed:
        """Accept or reject all that waits, or the proposals with these ids."""
        from rememo.learn import review

        return run(self, change("review", searches=True), review.decide_all, ids, is_yes=accept)

    def reflect(self) -> records.Reflected:
        """Note the commands that keep failing, and retire surplus lessons, with no model."""
        from rememo.learn.reflection import reflect

        return run(self, change("reflect", searches=True), reflect)

    def overview(self, *, session: str | None = None, scope: str | None = None) -> records.Overview:
        """What memory holds and where it came from: in all, from one session, or in one scope."""
        from rememo.api.admin.overview import overview

        return run(self, READ, overview, session, scope)

    # Moving in and out

    def import_(
        self,
        kind: str,
        path: str | Path | None = None,
        *,
        dry_run: bool = False,
        from_project: str | None = None,
        all_projects: bool = False,
        progress: Progress | None = None,
    ) -> records.Imported:
        """Bring in another tool's memory. It can be repeated, and never touches the source.

        `from_project` picks one project, by that tool's name for it, from a store of several.
        `all_projects` takes all `transcripts` on this machine, each into its own project.
        """
        from rememo.importers import run_import
        from rememo.importers.all_projects import import_everywhere

        access = change("import", searches=True, dry_run=dry_run)
        source = Path(path) if path else None
        operation = import_everywhere if all_projects else run_import
        return run(self, access, operation, kind, source, dry_run, progress, from_project)

    def import_sources(self) -> records.ImportSources:
        """What `import_` can find for this project without a path."""
        from rememo.importers import find_sources

        return run(self, PLAIN, find_sources)

    def export(self, folder: str | Path, *, progress: Progress | None = None) -> records.Exported:
        """Copy the project's and the personal notes to a folder, for `import_("markdown", …)`."""
        from rememo.importers.export import export

        return run(self, READ, export, Path(folder), progress)

    def sync(
        self, *, remote: str | None = None, personal: bool = False, branch: str | None = None
    ) -> records.Synced:
        """Exchange this project's notes, or the personal ones, with a git remote.

        `remote` is needed once; an empty one stops syncing.
        """
        from rememo.sync.exchange import sync

        return run(self, change("sync"), sync, remote, branch, personal=personal)

    def share(self, key: str) -> records.Saved:
        """Move a note into the repository's `.team-memory/`."""
        from rememo.sync.team import share

        return run(self, change("share", searches=True), share, key)

    def trust(self, *, revoke: bool = False) -> records.Trust:
        """Let this clone's team notes reach models, or with `revoke` stop them."""
        from rememo.sync.team import trust

        return run(self, PLAIN, trust, revoke=revoke)

    def serve_grant(
        self, name: str, *, write: bool = False, personal: bool = False
    ) -> records.Granted:
        """Make a token with which `rememo serve` offers this project."""
        return run(self, PLAIN, tokens.issue, name, write=write, personal=personal)

    def serve_tokens(self) -> records.GrantList:
        """The tokens of all projects."""
        return run(self, PLAIN, lambda w: tokens.listing(w.home))

    def serve_revoke(self, name: str) -> records.Grant:
        """Withdraw a token, at once."""
        return run(self, PLAIN, lambda w: tokens.revoke(w.home, name))

    # Projects

    def project_list(self) -> records.ProjectList:
        """The projects on this machine, by name."""
        return run(self, PLAIN, projects.listing)

    def project_rename(self, name: str, *, project: str | None = None) -> records.ProjectSummary:
        """Rename this project, or another. No folder is moved."""
        return run(self, PLAIN, projects.rename, project, name)

    def project_link(
        self, project: str, directory: str | Path | None = None
    ) -> records.ProjectSummary:
        """Make this repository, or `directory`, use a project's memory."""
        with self:  # The folder may then belong to another project.
            return run(self, PLAIN, projects.link, project, directory)

    def project_unlink(self, directory: str | Path | None = None) -> records.ProjectSummary:
        """Undo a link. The notes stay where they are."""
        with self:  # The folder may then belong to another project.
            return run(self, PLAIN, projects.unlink, directory)

    def project_merge(
        self, source: str, target: str | None = None, *, dry_run: bool = False
    ) -> records.Merged:
        """Move all of one project into another, by default this one. It cannot be undone."""
        from rememo.api.admin.project_merge import merge

        with self:  # The folder may then belong to another project.
            return run(self, PLAIN, merge, source, target, dry_run=dry_run)

    # Set-up and upkeep

    def install(
        self,
        host: str,
        *,
        project: bool = False,
        dry_run: bool = False,
        command_hooks: bool = False,
    ) -> records.Installed:
        """Add rememo to a host's settings: the user's, or with `project` this worktree's.

        `command_hooks` starts a process for every hook, where the host could ask a running server.
        """
        from rememo.api.admin.install import install

        return run(self, PLAIN, install, host, project, dry_run, command_hooks)

    def uninstall(
        self, host: str, *, project: bool = False, dry_run: bool = False
    ) -> records.Installed:
        """Take rememo out of a host's settings. The memory stays."""
        from rememo.api.admin.install import uninstall

        return run(self, PLAIN, uninstall, host, project, dry_run)

    def offers(self) -> records.OfferList:
        """What `install` still has to offer: past sessions, a model, a summarizer, learning."""
        from rememo.api.admin.offers import pending

        return run(self, PLAIN, pending)

    def offers_answer(
        self, name: str, accept: bool, *, progress: Progress | None = None
    ) -> records.Answered:
        """Accept or decline an offer, which is then not made again."""
        from rememo.api.admin.offers import answer

        return run(self, change("install"), answer, name, accept, progress)

    def reindex(self, *, progress: Progress | None = None) -> records.Indexed:
        """Rebuild the index. Returns when notes, commits and vectors are all current."""
        return run(self, PLAIN, upkeep.reindex, progress)

    def doctor(self) -> records.Diagnosis:
        """Check each host's connection, then the store, stored secrets, the index and the queue."""
        from rememo.api.admin.doctor import diagnose

        return run(self, PLAIN, diagnose)

    def agenda(self) -> records.Agenda:
        """What bare `rememo` shows: the rules, what waits, what is open, and anything wrong."""
        from rememo.api.admin.agenda import agenda

        return run(self, PLAIN, agenda)

    def status(self) -> records.Status:
        """The state of this project's memory, with a warning for anything amiss."""
        from rememo.api.admin.status import status

        return run(self, PLAIN, status)

    def config(self) -> records.SettingList:
        """Every setting in force, and where it comes from."""
        return run(self, PLAIN, settings.listing)

    def config_set(
        self, name: str, value: Value | None, *, global_: bool = False
    ) -> records.Setting:
        """Change a setting for this project, or with `global_` for all. None removes it."""
        return run(self, PLAIN, settings.change, name, value, global_)

    def addons(self) -> records.AddonList:
        """Every add-on, loaded afresh: what it gives, and what is wrong with it."""
        from rememo.api.admin.addons import listing

        return run(self, PLAIN, listing)

    def addons_enable(self, name: str) -> records.Addon:
        """Switch an add-on or a feature on, for every project."""
        from rememo.api.admin.addons import switch

        return run(self, PLAIN, switch, name, on=True)

    def addons_disable(self, name: str) -> records.Addon:
        """Switch an add-on or a feature off, for every project."""
        from rememo.api.admin.addons import switch

        return run(self, PLAIN, switch, name, on=False)

    def addons_new(self, name: str) -> records.Addon:
        """Create a small working add-on in the home, to start from."""
        from rememo.api.admin.addons import scaffold

        return run(self, PLAIN, scaffold, name)

    def jobs(self) -> records.JobList:
        """This project's background jobs."""
        return run(self, PLAIN, upkeep.list_jobs)

    def jobs_run(self) -> records.JobList:
        """Wait for the worker, then run every pending job without back-off."""
        return run(self, PLAIN, upkeep.run_jobs)

    def jobs_retry(self, job_id: str) -> records.JobList:
        """Queue a failed job again."""
        return run(self, PLAIN, upkeep.retry_job, job_id)
