"""Answering a request that met a busy database, in place of passing the failure on.

Prefect reads and then writes in one SQLite transaction. If another request has written in
between, SQLite refuses at once, Prefect rolls back and answers 503, and its UI does not try again.
So requests that write take turns, and are repeated if one of Prefect's own services got between.
"""

import asyncio
import random
from typing import Any

TRIES = 30
READING = ("/filter", "/count", "/paginate", "/history")  # sent as POST


def retrying(app: Any) -> Any:
    """Wraps an ASGI application."""
    turn = asyncio.Lock()

    async def attempt(scope: Any, request: list[Any], receive: Any, send: Any) -> bool:
        """Whether the client has had its answer."""
        unread, is_busy = list(request), False

        async def replay() -> Any:
            return unread.pop(0) if unread else await receive()

        async def send_unless_busy(message: Any) -> None:
            nonlocal is_busy
            is_busy = is_busy or (message.get("status") == 503 and scope["may_retry"])
            if not is_busy:
                await send(message)

        try:
            await app(scope, replay, send_unless_busy)
        except Exception:
            if not is_busy:  # Starlette raises the error again after it has answered
                raise
        return not is_busy

    async def wrapped(scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http" or scope["method"] == "GET" or scope["path"].endswith(READING):
            await app(scope, receive, send)
            return
        request = [await receive()]
        while request[-1].get("more_body"):
            request.append(await receive())
        for number in range(1, TRIES + 1):
            async with turn:
                if await attempt(scope | {"may_retry": number < TRIES}, request, receive, send):
                    return
            await asyncio.sleep(random.uniform(0, 0.02 * number))

    return wrapped
