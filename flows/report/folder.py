"""The report's folder, where only our own files are replaced and none outlasts its run."""

import hashlib
import os
import shutil
from pathlib import Path

from flows.files import flush, not_ours, read_json, write_json

PAGE = "index.html"
RECORD = ".written.json"  # the run, and which files are ours


def is_current(folder: Path, run_id: str) -> bool:
    return read_json(folder / RECORD).get("run_id") == run_id and (folder / PAGE).exists()


def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def seal(draft: Path, run_id: str, folder: Path) -> None:
    """Marks a draft as whole, unless it would overwrite a file of the user's in `folder`."""
    files = sorted(str(path.relative_to(draft)) for path in draft.rglob("*") if path.is_file())
    ours = read_json(folder / RECORD).get("files", [])
    for name in files:
        if name not in ours and os.path.lexists(folder / name):
            raise not_ours(folder / name)
        flush(draft / name)
    digests = {name: digest_of(draft / name) for name in files}
    write_json(draft / RECORD, {"run_id": run_id, "files": files, "digests": digests})


def page_last(names: list[str]) -> list[str]:
    """So a folder that has the page has everything."""
    return sorted(names, key=lambda name: name == PAGE)


def withdraw(folder: Path, draft: Path) -> None:
    """Removes the report that a sealed draft is about to replace. An edited file is renamed.

    A report of 0.2.0 is moved aside whole: it has no digests, and cannot be made again in full.
    """
    old, new = read_json(folder / RECORD), read_json(draft / RECORD)
    if new and old != new:
        for name in reversed(page_last(old.get("files", []))):
            path, written = folder / name, old.get("digests", {}).get(name)
            if not written and path.exists():
                aside = folder / f"earlier_{old['run_id']}" / name
                aside.parent.mkdir(parents=True, exist_ok=True)
                path.rename(aside)
            elif path.exists() and (found := digest_of(path)) != written:
                path.rename(path.with_stem(f"{path.stem}_edited_{old['run_id']}_{found[:4]}"))
            path.unlink(missing_ok=True)
        write_json(folder / RECORD, new)


def install(folder: Path, draft: Path) -> None:
    """Moves a sealed draft in, if there is one. Called again, it finishes what was interrupted."""
    withdraw(folder, draft)
    for name in page_last(read_json(draft / RECORD).get("files", [])):
        if (draft / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(draft / name, folder / name)
    shutil.rmtree(draft, ignore_errors=True)
