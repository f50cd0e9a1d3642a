"""Commands in the sandbox, with the methods of E2B's `commands`."""

from typing import List, Literal, Mapping, Optional, Union, overload

from ..errors import NotFoundException
from ..results import CommandResult, ProcessInfo
from .command_handle import AsyncCommandHandle
from .process import Command, OnOutput, Process, list_commands
from .sandbox import Sandbox
from .transport import Fields


def _read_process(description: Fields) -> ProcessInfo:
    command = description["command"]
    program, *args = ["/bin/bash", "-l", "-c", command] if isinstance(command, str) else command
    return ProcessInfo(description["pid"], None, program, args, {}, description["cwd"])


class AsyncCommands:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox

    @overload
    async def run(
        self,
        cmd: Command,
        background: Optional[Literal[False]] = None,
        envs: Optional[Mapping[str, str]] = None,
        user: Optional[str] = None,
        cwd: Optional[str] = None,
        on_stdout: OnOutput = None,
        on_stderr: OnOutput = None,
        stdin: Optional[bool] = None,
        timeout: Optional[float] = 60,
        request_timeout: Optional[float] = None,
        *,
        hold_output: bool = False,
        retry: Optional[bool] = None,
    ) -> CommandResult: ...

    @overload
    async def run(
        self,
        cmd: Command,
        background: Literal[True],
        envs: Optional[Mapping[str, str]] = None,
        user: Optional[str] = None,
        cwd: Optional[str] = None,
        on_stdout: OnOutput = None,
        on_stderr: OnOutput = None,
        stdin: Optional[bool] = None,
        timeout: Optional[float] = 60,
        request_timeout: Optional[float] = None,
        *,
        hold_output: bool = False,
        retry: Optional[bool] = None,
    ) -> AsyncCommandHandle: ...

    async def run(
        self,
        cmd: Command,
        background: Optional[bool] = None,
        envs: Optional[Mapping[str, str]] = None,
        user: Optional[str] = None,
        cwd: Optional[str] = None,
        on_stdout: OnOutput = None,
        on_stderr: OnOutput = None,
        stdin: Optional[bool] = None,
        timeout: Optional[float] = 60,
        request_timeout: Optional[float] = None,
        *,
        hold_output: bool = False,
        retry: Optional[bool] = None,
    ) -> Union[CommandResult, AsyncCommandHandle]:
        """Runs a string with `bash -lc`, or a list with no shell, for at most `timeout` seconds.

        In the foreground it returns all of the output, and raises CommandExitException unless
        the exit code is 0. In the background the gateway keeps the last 1 MiB of output, or with
        `hold_output` makes the command wait until its output is read.
        """
        process = await Process.start(
            self._sandbox,
            cmd,
            envs=envs,
            user=user,
            cwd=cwd,
            stdin=stdin,
            hold_output=hold_output or not background,
            timeout=timeout,
            request_timeout=request_timeout,
            retry=retry,
        )
        handle = AsyncCommandHandle(process, on_stdout, on_stderr)
        if not background:
            return await process.attend(on_stdout, on_stderr, handle)
        handle._follow()
        return handle

    async def connect(
        self,
        pid: int,
        timeout: Optional[float] = 60,
        request_timeout: Optional[float] = None,
        on_stdout: OnOutput = None,
        on_stderr: OnOutput = None,
    ) -> AsyncCommandHandle:
        """Follows a command from the oldest output that is kept. `timeout` does not kill it."""
        process = await Process.find(self._sandbox, pid, request_timeout)
        process.stop_following_after(timeout)
        handle = AsyncCommandHandle(process, on_stdout, on_stderr)
        handle._follow()
        return handle

    async def list(self, request_timeout: Optional[float] = None) -> List[ProcessInfo]:
        """The commands that are running."""
        commands = await list_commands(self._sandbox, request_timeout)
        return [_read_process(each) for each in commands if each["running"]]

    async def kill(
        self, pid: int, request_timeout: Optional[float] = None, *, retry: Optional[bool] = None
    ) -> bool:
        """Kills a command and its children. Returns False if no command with that pid runs."""
        try:
            process = await Process.find(self._sandbox, pid, request_timeout)
        except NotFoundException:
            return False
        if process.was_running:
            await process.kill(request_timeout, retry)
        return process.was_running

    async def send_stdin(
        self,
        pid: int,
        data: Union[str, bytes],
        request_timeout: Optional[float] = None,
        *,
        retry: Optional[bool] = None,
    ) -> None:
        """Needs a command that was run with `stdin=True`."""
        process = await Process.find(self._sandbox, pid, request_timeout)
        await process.send_stdin(data, request_timeout, retry)

    async def close_stdin(
        self, pid: int, request_timeout: Optional[float] = None, *, retry: Optional[bool] = None
    ) -> None:
        process = await Process.find(self._sandbox, pid, request_timeout)
        await process.close_stdin(request_timeout, retry)
