"""Writing the report and the manuscript pack."""

import base64
import json
from pathlib import Path
from typing import TYPE_CHECKING

from flows.report.changes import changes
from flows.report.content import Content
from flows.report.exhibit import Drawn, Table
from flows.report.findings import findings
from flows.report.folder import install, seal
from flows.report.methods import methods
from flows.warehouse import dbt
from flows.warehouse.database import connect, private_copy
from flows.warehouse.publish import drop_own
from flows.warehouse.tables import create_schema
from flows.workspace import Workspace

if TYPE_CHECKING:
    from flows.report.exhibits import Exhibits

NUMBERS_OF_REPORT = ("factors", "table_1", "table_2", "table_3", "table_4")
NUMBERS_OF_RESULTS = (
    "cross_validation",
    "odds_ratios",
    "associations",
    "association_tests",
    "external_metrics",
)


def provenance(content: Content) -> dict[str, str]:
    run, files = content.run, content.results("years")["file_name", "people", "digest"].iter_rows()
    return {
        "Run": f"{run['run_id']}, from {run['started_at']} to {run['finished_at']} UTC",
        "Files (people, content hash)": "; ".join(
            f"{name} ({n:,}, {digest[:12]})" for name, n, digest in files
        ),
        "Side files, which their year's hash covers": ", ".join(
            content.fact("inputs", "side_files") or ["None used"]
        ),
        "Versions": ", ".join(
            f"{name} {number}" for name, number in json.loads(run["versions"]).items()
        ),
        "Seconds per stage": ", ".join(
            f"{name} {s:.1f}" for name, s in json.loads(run["stage_seconds"]).items()
        ),
        "Settings": json.dumps(content.settings, ensure_ascii=False),
    }


def write_pack(content: Content, exhibits: Exhibits, methods: dict[str, str], pack: Path) -> None:
    from flows.report import excel, word
    from flows.report.checklists import checklist, checklists_for

    tables = [exhibit for exhibit in exhibits.values() if isinstance(exhibit, Table)]
    figures = {name: exhibit for name, exhibit in exhibits.items() if isinstance(exhibit, Drawn)}
    (pack / "figures").mkdir(parents=True)
    for name, figure in figures.items():
        path = pack / "figures" / f"figure_{figure.label.split()[1]}_{name}"
        path.with_suffix(".svg").write_bytes(figure.svg)
        path.with_suffix(".png").write_bytes(figure.png)
    numbers = {f"{name} numbers": content.report(name) for name in NUMBERS_OF_REPORT}
    numbers |= {f"{name} numbers": content.results(name) for name in NUMBERS_OF_RESULTS}
    numbers = {name: rows for name, rows in numbers.items() if len(rows)}
    captions = "\n".join(f"{f.heading}. {f.note}" for f in figures.values())
    warnings = content.warnings
    excel.write(pack / "tables.xlsx", warnings, tables, numbers)
    word.write(pack / "tables.docx", warnings, tables=tables)
    word.write(pack / "methods.docx", warnings, methods | {"Figure captions": captions})
    for name in checklists_for(content):
        word.write(pack / f"{name}.docx", warnings, tables=[checklist(name, methods, exhibits)])


def render(content: Content, folder: Path) -> None:
    import jinja2

    from flows.report.checklists import checklists_for
    from flows.report.exhibits import exhibits

    sections, text = exhibits(content), methods(content)
    everything = {name: one for section in sections.values() for name, one in section.items()}
    write_pack(content, everything, text, folder / "manuscript")
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("flows.report", "."), autoescape=True
    )
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    html = environment.get_template("page.html").render(
        content=content,
        findings=findings(content),
        sections=sections,
        changes=changes(content),
        methods=text,
        checklists=checklists_for(content),
        provenance=provenance(content),
    )
    (folder / "index.html").write_text(html, encoding="utf-8")


def build_tables(database: Path, scratch: Path) -> None:
    """The schema `report`, from `results`."""
    with connect(database) as connection:
        drop_own(connection, "report")  # dbt cannot replace a table that someone has indexed
    dbt.build(database, scratch, dbt.REPORT)


def draft_from(workspace: Workspace, study: str, database: Path, draft: Path) -> None:
    """Makes the whole report of a database that nobody else has open."""
    with connect(database) as connection:
        render(content := Content(connection), draft)
    page = dbt.lineage_page(database, workspace.scratch)
    (draft / "lineage.html").write_text(page, encoding="utf-8")
    seal(draft, content.run["run_id"], workspace.report(study))


def rewrite(workspace: Workspace, study: str) -> None:
    """The report of the published warehouse, made again."""
    draft = workspace.scratch / "report"
    with private_copy(workspace.warehouse(study), workspace.scratch) as copy:
        with connect(copy) as connection:
            create_schema(connection, "results")  # an earlier version may have stored it
        build_tables(copy, workspace.scratch)
        draft_from(workspace, study, copy, draft)
    install(workspace.report(study), draft)
