"""Which code a function runs, found from the imports of its module."""

import ast
import hashlib
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from flows.project import DBT_PROJECT, PACKAGE, dbt_files

OURS = ("flows", "ml")
READS_DBT = "flows.project"
DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


def source_of(module: str) -> Path | None:
    path = PACKAGE.parent.joinpath(*module.split("."))
    return next(filter(Path.is_file, (path.with_suffix(".py"), path / "__init__.py")), None)


@cache
def parsed(module: str) -> tuple[str, set[str]]:
    """Its syntax, without comments, docstrings or layout, and every name that it imports."""
    if not (path := source_of(module)):
        return "", set()
    tree, imported = ast.parse(path.read_bytes()), {module.rpartition(".")[0] or module}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported |= {f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, DOCUMENTED) and ast.get_docstring(node):
            node.body = node.body[1:]
    return ast.dump(tree), imported


def reached_from(module: str) -> set[str]:
    found, waiting = {module}, [module]
    while waiting:
        new = parsed(waiting.pop())[1] - found
        found |= new
        waiting += [name for name in new if name.partition(".")[0] in OURS]
    return found


@cache
def libraries() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())


@cache
def code_of(module: str) -> str:
    """A hash of it, of our modules that it imports at any depth, and of their libraries' versions.

    Code that reads the dbt project also depends on that, apart from the report's models.
    """
    reached, digest = reached_from(module), hashlib.sha256()
    for name in sorted(name for name in reached if name.partition(".")[0] in OURS):
        digest.update(parsed(name)[0].encode())
    for package in sorted(
        {name.partition(".")[0] for name in reached} - {*OURS, *sys.stdlib_module_names}
    ):
        digest.update(repr(sorted(map(metadata.version, libraries().get(package, ())))).encode())
    if READS_DBT in reached:
        for path in dbt_files():
            digest.update(
                b"" if "report" in path.relative_to(DBT_PROJECT).parts else path.read_bytes()
            )
    return digest.hexdigest()[:12]
