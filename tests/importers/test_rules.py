"""Rule files keep the globs of the files that they govern."""

from pathlib import Path

import pytest

from rememo.core.format.note import Note
from support.sources import notes_in, write


def paths_by_key(memory):
    notes = notes_in(memory)
    return {key: Note.parse(Path(note.path).read_bytes()).paths for key, note in notes.items()}


@pytest.mark.parametrize(
    "header",
    [
        "globs: *.ts,*.tsx,db/**",
        "globs: *.{ts,tsx}, db/**\nalwaysApply: false",
        'globs: ["*.ts", "*.tsx", "db/**"]',
        "globs: [*.{ts, tsx}, ./db/**]  # the client",
        'Globs: "*.ts, *.tsx, db\\\\**"',
        'paths:\n  - "*.{ts,tsx}"\n  - db/**',
        "paths:\n- *.ts\n- *.tsx\n- db/**\ndescription: Types",
        'applyTo: "*.ts,*.tsx,db/**"',
    ],
)
def test_globs_are_read_however_they_are_written(memory, tmp_path, header):
    folder = write(tmp_path / "rules", {"types.mdc": f"---\n{header}\n---\nNo `any`."})

    assert memory.import_("markdown", folder).warnings == ()
    globs = paths_by_key(memory)["project:rules/types"]
    assert globs in (["*.ts", "*.tsx", "db/**"], ["*.{ts,tsx}", "db/**"])
    assert memory.show("rules/types").body == "No `any`."


def test_globs_survive_another_fault_in_the_header(memory, tmp_path):
    text = "---\ndescription: Rule: typed\nglobs: *.ts, db/**\n---\nNo `any`."
    memory.import_("markdown", write(tmp_path / "rules", {"types.mdc": text}))

    assert paths_by_key(memory) == {"project:rules/types": ["*.ts", "db/**"]}


def test_a_repositorys_rules_are_found_and_nested_ones_govern_their_package(memory, repo):
    files = {
        ".cursor/rules/tone.mdc": "---\ndescription:\nglobs:\nalwaysApply: true\n---\nBe brief.",
        ".claude/rules/data/sql.md": "---\npaths: db/**\n---\nMigrations only grow.",
        "apps/web/.cursor/rules/css.mdc": "---\nglobs: *.css, apps/web/a.ts\n---\nUse tokens.",
        "apps/web/.cursor/rules/all.mdc": "No default exports.",
        "vendor/x/.cursor/rules/theirs.mdc": "Not ours.",
        ".gitignore": "vendor\n",
        "README.md": "Not a rule.",
    }
    write(repo, files)

    assert [(s.kind, s.records) for s in memory.import_sources().sources] == [("rules", 4)]
    assert memory.import_("rules").warnings == ()
    assert paths_by_key(memory) == {
        "project:rules/tone": [],
        "project:rules/data/sql": ["db/**"],
        "project:rules/apps/web/css": ["apps/web/**/*.css", "apps/web/a.ts"],
        "project:rules/apps/web/all": ["apps/web/**/*"],
    }
    assert memory.import_("markdown", repo / ".claude/rules").imported == 0
