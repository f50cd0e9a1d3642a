"""Taking turns with a person."""

import asyncio
import contextlib
import time
from typing import Awaitable, Callable, Optional, TypeVar

from ..errors import HumanInControl, PortholeError
from ..models import Turn
from .transport import POLL_S, Transport

#: A poll waits for the next change, so one that just misses the hand-back lasts this long.
CONTROL_POLL_S = 2.0

Result = TypeVar("Result")
Attempt = Callable[[], Awaitable[Result]]

#: What ends a call from outside, in the sync and the async client.
INTERRUPTIONS = (KeyboardInterrupt, asyncio.CancelledError)


class Turns:
    def __init__(self, transport: Transport, patience_s: float, retry: bool) -> None:
        self._transport = transport
        self._patience_s = patience_s
        self._retry = retry

    def retries(self, retry: Optional[bool]) -> bool:
        """Whether a call with that `retry` goes on after a turn. None is the client's choice."""
        return self._retry if retry is None else retry

    async def ask(self, reason: str, timeout_s: Optional[float], private: bool, keep: bool) -> Turn:
        fields = {"reason": reason, "timeout_s": timeout_s, "private": private}
        if keep:
            fields["keep_curtain"] = True
        request = await self._transport.call("POST", "/control/requests", fields)
        path = f"/control/requests/{request['id']}"
        try:
            while request["state"] in ("pending", "active"):
                request = await self._transport.call("GET", path, {"wait": POLL_S})
        except INTERRUPTIONS:
            # A person who has begun is left to finish.
            with contextlib.suppress(PortholeError):
                if (await self._transport.call("GET", path))["state"] == "pending":
                    await self._transport.call("DELETE", path)
            raise
        return Turn.read(request)

    async def look(self, attempt: Attempt[Result]) -> Result:
        """Waits out a private turn. What is then seen is fresh, so it needs no warning."""
        return await self._persist(attempt, lambda refusal: True, only_private=True)

    async def act(
        self, attempt: Attempt[Result], retries: Callable[[HumanInControl], bool]
    ) -> Result:
        """Waits out a turn, and then tries again only if `retries` says so."""
        return await self._persist(attempt, retries, only_private=False)

    async def _persist(
        self,
        attempt: Attempt[Result],
        retries: Callable[[HumanInControl], bool],
        only_private: bool,
    ) -> Result:
        while True:
            try:
                return await attempt()
            except HumanInControl as refusal:
                refusal.handed_back = await self._await_agents_turn(only_private)
                if refusal.handed_back and retries(refusal):
                    continue
                turn = "took a turn" if refusal.handed_back else "is still driving"
                refusal.args = (
                    f"a person {turn}, so the screen may have changed; look before going on",
                )
                raise

    async def _await_agents_turn(self, only_private: bool) -> bool:
        deadline = time.monotonic() + self._patience_s
        wait_s = 0.0
        while True:
            control = await self._transport.call("GET", "/control", {"wait": wait_s})
            if control["holder"] == "agent" or (only_private and not control["private"]):
                return True
            wait_s = min(deadline - time.monotonic(), CONTROL_POLL_S)
            if wait_s <= 0:
                return False
