"""The handles of background commands."""

import asyncio
from typing import Optional, Union

from ..errors import PortholeError
from ..results import CommandResult
from .event_loop import cancel, spawn
from .process import OnOutput, Process


class CommandState:
    """What has been read of a command so far."""

    def __init__(self, process: Process) -> None:
        self._process = process

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def stdout(self) -> str:
        return "".join(self._process.stdout)

    @property
    def stderr(self) -> str:
        return "".join(self._process.stderr)

    @property
    def exit_code(self) -> Optional[int]:
        """None until the command's end has been read."""
        return self._process.result.exit_code if self._process.result else None

    @property
    def error(self) -> Optional[str]:
        return self._process.result.error if self._process.result else None


class AsyncCommandHandle(CommandState):
    """Follows a command in a task of its own, and passes its output to the callbacks."""

    def __init__(
        self, process: Process, on_stdout: OnOutput = None, on_stderr: OnOutput = None
    ) -> None:
        super().__init__(process)
        self._callbacks = (on_stdout, on_stderr)
        self._task: Optional["asyncio.Task[None]"] = None

    def _follow(self) -> "asyncio.Task[None]":
        self._task = self._task or spawn(self._process.follow(*self._callbacks))
        return self._task

    async def wait(self) -> CommandResult:
        """Returns the result, or raises CommandExitException or TimeoutException.

        Cancelling it leaves the command alone. After any other error, or after `disconnect`, it
        goes on from where the output stopped.
        """
        task = self._follow()
        await asyncio.wait([task])
        if self._task is task:
            self._task = None
        if task.cancelled():
            raise PortholeError("the handle was disconnected", "disconnected")
        task.result()
        return self._process.outcome()

    async def disconnect(self) -> None:
        """Stops following the command, which goes on."""
        task, self._task = self._task, None
        if task:
            await cancel(task)

    async def kill(self, *, retry: Optional[bool] = None) -> bool:
        """Kills the command and its children. Returns False if it had ended."""
        was_running = await self._process.is_running(None)
        if was_running:
            await self._process.kill(None, retry)
        return was_running

    async def send_stdin(
        self,
        data: Union[str, bytes],
        request_timeout: Optional[float] = None,
        *,
        retry: Optional[bool] = None,
    ) -> None:
        """Needs a command that was run with `stdin=True`."""
        await self._process.send_stdin(data, request_timeout, retry)

    async def close_stdin(
        self, request_timeout: Optional[float] = None, *, retry: Optional[bool] = None
    ) -> None:
        await self._process.close_stdin(request_timeout, retry)
