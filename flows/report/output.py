"""Writing the report and the manuscript pack."""

import base64
import json
from pathlib import Path

from flows.report.content import Content
from flows.report.folder import install, seal
from flows.warehouse.database import connect, private_copy
from flows.warehouse.dbt import lineage_page
from flows.workspace import Workspace


def provenance(content: Content) -> dict[str, str]:
    run, files = content.run, content.results("years")["file_name", "people", "digest"].iter_rows()
    return {
        "Run": f"{run['run_id']}, from {run['started_at']} to {run['finished_at']} UTC",
        "Files (people, content hash)": "; ".join(
            f"{name} ({n:,}, {digest[:12]})" for name, n, digest in files
        ),
        "Versions": ", ".join(
            f"{name} {number}" for name, number in json.loads(run["versions"]).items()
        ),
        "Seconds per stage": ", ".join(
            f"{name} {s:.1f}" for name, s in json.loads(run["stage_seconds"]).items()
        ),
        "Settings": json.dumps(content.settings, ensure_ascii=False),
    }


def render(content: Content, folder: Path) -> None:
    import jinja2

    from flows.report import office, prose, summary
    from flows.report.figures import all_figures
    from flows.report.tables import all_tables
    from flows.report.tripod import tripod_map

    tables, figures, methods = all_tables(content), all_figures(content), prose.methods(content)
    pack, warnings = folder / "manuscript", content.warnings
    (pack / "figures").mkdir(parents=True)
    for number, (name, figure) in enumerate(figures.items(), start=1):
        (pack / "figures" / f"figure_{number:02}_{name}.svg").write_bytes(figure.svg)
        (pack / "figures" / f"figure_{number:02}_{name}.png").write_bytes(figure.png)
    numbers = {f"table_{n} numbers": content.report(f"table_{n}") for n in range(1, 5)}
    captions = {"Figure captions": "\n".join(figure.caption for figure in figures.values())}
    office.write_excel(pack / "tables.xlsx", warnings, tables.values(), numbers)
    office.write_word(pack / "tables.docx", warnings, tables=tables.values())
    office.write_word(pack / "methods.docx", warnings, methods | captions)
    office.write_word(pack / "tripod_ai.docx", warnings, tables=[tripod_map(tables, figures)])

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("flows.report", "."), autoescape=True
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    html = environment.get_template("page.html").render(
        run=content.run,
        warnings=warnings,
        notes=content.notes,
        findings=prose.findings(content),
        tables=tables,
        figures=figures,
        changes=summary.changes(content),
        methods=methods,
        provenance=provenance(content),
    )
    (folder / "index.html").write_text(html, encoding="utf-8")


def draft_from(workspace: Workspace, study: str, database: Path, draft: Path) -> None:
    """Makes the whole report of a database that nobody else has open."""
    with connect(database) as connection:
        render(content := Content(connection), draft)
    lineage_page(database, workspace.scratch).replace(draft / "lineage.html")
    seal(draft, content.run["run_id"], workspace.report(study))


def rewrite(workspace: Workspace, study: str) -> None:
    """The report of the published warehouse, made again."""
    draft = workspace.scratch / "report"
    with private_copy(workspace.warehouse(study), workspace.scratch) as copy:
        draft_from(workspace, study, copy, draft)
    install(workspace.report(study), draft)
