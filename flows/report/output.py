"""Writing the report and the manuscript pack."""

import base64
import json
from pathlib import Path

from flows.report.content import Content
from flows.warehouse.database import connect, private_copy
from flows.warehouse.dbt import lineage_page
from flows.workspace import Workspace, read_json, replacing, write_json


def page(workspace: Workspace, study: str) -> Path:
    return workspace.report(study) / "index.html"


def is_current(workspace: Workspace, study: str, run_id: str) -> bool:
    written = read_json(workspace.report(study) / ".written.json")
    return written.get("run_id") == run_id and page(workspace, study).exists()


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


def write(workspace: Workspace, study: str) -> None:
    """Replaces our own files one by one, and leaves alone whatever else a user keeps there."""
    draft, folder = workspace.scratch / "report", workspace.report(study)
    with private_copy(workspace.warehouse(study), workspace.scratch) as copy:
        with connect(copy) as connection:
            render(content := Content(connection), draft)
        lineage_page(copy, workspace.scratch).replace(draft / "lineage.html")
    files = sorted(str(path.relative_to(draft)) for path in draft.rglob("*") if path.is_file())
    for name in files:
        with replacing(folder / name) as scratch:
            (draft / name).replace(scratch)
    for figure in (folder / "manuscript" / "figures").glob("figure_*"):
        name = str(figure.relative_to(folder))
        if name in read_json(folder / ".written.json").get("files", []) and name not in files:
            figure.unlink()
    write_json(folder / ".written.json", {"run_id": content.run["run_id"], "files": files})
