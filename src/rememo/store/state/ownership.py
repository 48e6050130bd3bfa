"""Hands one project's rows to another, when the two are merged."""

from collections.abc import Mapping

from rememo.core.database import Database


def transfer(state: Database, source: str, target: str, renamed: Mapping[str, str]) -> None:
    """Move old versions and every table with a project column. `renamed` maps old keys to new."""
    ids = [source, target]
    with state.transaction():
        for table, owner in (("versions", "owner"), ("audit", "project")):
            state.run_each(
                f"UPDATE {table} SET key = ?3 WHERE {owner} = ?1 AND key = ?2",
                [(source, *pair) for pair in renamed.items()],
            )
        state.run_each(
            """UPDATE injected_items SET key = ?3 WHERE key = ?2 AND lender = ''
               AND entry IN (SELECT id FROM audit WHERE project = ?1)""",
            [(source, *pair) for pair in renamed.items()],
        )
        state.run("UPDATE versions SET owner = ?2 WHERE owner = ?1", ids)
        state.run(  # A session that both projects recorded keeps both conversations.
            """UPDATE conversations SET session = session || '-' || ?1 WHERE project = ?1
               AND (host, session) IN
                   (SELECT host, session FROM conversations WHERE project = ?2)""",
            ids,
        )
        for table in state.column(
            """SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c
               WHERE t.type = 'table' AND c.name = 'project'"""
        ):
            state.run(f"UPDATE OR IGNORE {table} SET project = ?2 WHERE project = ?1", ids)


def drop_marks(state: Database, project: str) -> None:
    state.run("DELETE FROM marks WHERE instr(name, ?)", [project])
