"""What `commands` and `files` share: requests that heed a person's turn, and the one user."""

from functools import partial
from typing import Any, Optional

from ..errors import InvalidArgumentException, PortholeError
from .transport import Fields, Transport
from .turns import Turns


class Sandbox:
    def __init__(self, transport: Transport, turns: Turns) -> None:
        self.transport = transport
        self.turns = turns
        self._user: Optional[str] = None

    async def look(self, path: str, fields: Optional[Fields], timeout_s: Optional[float]) -> Any:
        """Makes a GET, after any private turn."""
        return await self.turns.look(
            partial(self.transport.call, "GET", path, fields, timeout_s=timeout_s)
        )

    async def change(
        self,
        method: str,
        path: str,
        fields: Optional[Fields],
        timeout_s: Optional[float],
        retry: Optional[bool],
    ) -> Any:
        """Makes a request that any turn holds up. It is repeated afterwards only with `retry`."""
        return await self.turns.act(
            partial(self.transport.call, method, path, fields, timeout_s=timeout_s),
            lambda refusal: self.turns.retries(retry) and "pid" not in refusal.details,
        )

    async def check_user(self, user: Optional[str], retry: Optional[bool] = True) -> None:
        """Raises unless `user` is None, or is the user as whom the gateway runs commands."""
        if user is None:
            return
        if self._user is None:
            try:
                answer = await self.change(
                    "POST", "/commands", {"command": ["id", "-un"]}, None, retry
                )
            except PortholeError as error:
                if error.code not in ("commands_off", "command_failed"):
                    raise
                message = f"cannot tell whether the gateway acts as {user!r}; leave `user` out"
                raise InvalidArgumentException(message) from error
            self._user = answer["stdout"].strip()
        if user != self._user:
            raise InvalidArgumentException(
                f"the gateway acts as {self._user!r}, and cannot act as {user!r}; see --run-as"
            )
