"""A Prefect server for its owner alone, on a thread of this process so that it cannot outlive it.

Prefect reads its settings when it is imported, so import it only inside `prefect_api`.
"""

import os
import secrets
import shutil
import socket
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib import metadata
from pathlib import Path
from urllib.parse import quote

from flows.process import PRIVACY, cache_folder
from flows.service.retries import retrying
from ml.errors import InputError

HOST = "127.0.0.1"
LOGIN = "login"  # a file in the server's home


def empty_database() -> Path:
    """Migrating a new database takes longer than the rest of start-up, so one is kept."""
    return cache_folder() / f"prefect-{metadata.version('prefect')}.db"


def keep_empty_database(database: Path) -> None:
    with (
        suppress(OSError, sqlite3.Error),  # it only saves time
        tempfile.TemporaryDirectory(dir=cache_folder()) as folder,
    ):
        with closing(sqlite3.connect(database)) as connection:
            connection.execute("vacuum into ?", [f"{folder}/copy"])
        Path(folder, "copy").replace(empty_database())


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Port {port} cannot be used ({error}). Choose another with --port."
        ) from error


def login(home: Path) -> str:
    """Loopback is open to every account on the machine, so the server asks for a password."""
    path, chosen = home / LOGIN, os.environ.get("PREFECT_SERVER_API_AUTH_STRING")
    path.touch(mode=0o600)
    path.write_text(chosen or path.read_text().strip() or f"owner:{secrets.token_urlsafe(24)}")
    return path.read_text()


@contextmanager
def own_server(home: Path, port: int, is_lasting: bool) -> Iterator[str]:
    listener, database = listen(port), home / "prefect.db"
    address = f"http://{HOST}:{listener.getsockname()[1]}"
    is_new, password = not database.exists(), login(home)
    if is_new and empty_database().exists():
        shutil.copyfile(empty_database(), home / "copy").replace(database)
    for name in [name for name in os.environ if name.startswith("PREFECT_")]:
        if name not in PRIVACY and "LOGGING" not in name:
            del os.environ[name]  # meant for another server
    os.environ.update(
        PREFECT_SERVER_API_AUTH_STRING=password,
        PREFECT_API_AUTH_STRING=password,
        PREFECT_HOME=str(home),  # and so not the user's profile, which may point to a cloud
        PREFECT_API_URL=f"{address}/api",
        PREFECT_SERVER_DATABASE_CONNECTION_URL=f"sqlite+aiosqlite:///{quote(str(database))}",
        PREFECT_SERVER_UI_API_URL="/api",
        PREFECT_SERVER_UI_STATIC_DIRECTORY=str(home / "ui"),
        PREFECT_SERVER_CORS_ALLOWED_ORIGINS=address,
        PREFECT_SERVER_REGISTER_BLOCKS_ON_START="false",
        PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS="10",
        no_proxy=",".join(
            filter(None, [os.environ.get("no_proxy", os.environ.get("NO_PROXY")), HOST])
        ),
    )
    import uvicorn
    from prefect.server.api.server import create_app

    app = retrying(create_app(ephemeral=not is_lasting))
    server = uvicorn.Server(uvicorn.Config(app, log_level="critical", timeout_graceful_shutdown=2))
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    thread.start()
    while not server.started:
        if not thread.is_alive():
            raise InputError(f"The Prefect server did not start. Its files are in {home}.")
        time.sleep(0.02)
    if is_new and not empty_database().exists():
        keep_empty_database(database)
    try:
        yield f"{address}/api"
    finally:
        from prefect.events.worker import EventsWorker
        from prefect.logging.handlers import APILogWorker

        APILogWorker.drain_all(timeout=5)
        EventsWorker.drain_all(timeout=5)
        server.should_exit = True
        thread.join(timeout=5)


def require_access(api: str) -> None:
    import httpx
    from prefect import get_client

    try:
        with get_client(sync_client=True) as client:
            client.hello()
    except httpx.HTTPStatusError as error:
        raise InputError(
            f"The server at PREFECT_API_URL, {api}, answers {error.response.status_code}. If it "
            "has a login, give it in PREFECT_API_AUTH_STRING."
        ) from error
    except (httpx.HTTPError, httpx.InvalidURL, RuntimeError) as error:
        raise InputError(f"No Prefect server answers at PREFECT_API_URL, {api}.") from error


@contextmanager
def prefect_api(home: Path | None = None, port: int = 0) -> Iterator[str]:
    """The API in PREFECT_API_URL, or else our own: lasting in `home`, or temporary without."""
    if given := os.environ.get("PREFECT_API_URL"):
        require_access(given)
        yield given
    elif home:
        with own_server(home, port, is_lasting=True) as url:
            yield url
    else:
        with (
            tempfile.TemporaryDirectory(prefix="knhanes-") as folder,
            own_server(Path(folder), 0, False) as url,
        ):
            yield url
