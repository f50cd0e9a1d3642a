"""The blocking form of `commands`."""

from typing import Callable, Iterator, Literal, Mapping, Optional, Union, overload

from .blocking import blocking, finish
from .core.command_handle import AsyncCommandHandle, CommandState
from .core.commands import AsyncCommands
from .core.event_loop import notify
from .core.process import Command, OnOutput, Output, Process
from .core.sandbox import Sandbox
from .errors import PortholeError
from .results import CommandResult


class CommandHandle(CommandState):
    """Reads a command's output only while it is waited for or iterated over."""

    def __init__(
        self, process: Process, on_stdout: OnOutput = None, on_stderr: OnOutput = None
    ) -> None:
        super().__init__(process)
        self._core = AsyncCommandHandle(process)
        self._on_stdout = on_stdout
        self._on_stderr = on_stderr
        self._is_connected = True

    kill = blocking(AsyncCommandHandle.kill)
    send_stdin = blocking(AsyncCommandHandle.send_stdin)
    close_stdin = blocking(AsyncCommandHandle.close_stdin)

    def __iter__(self) -> Iterator[Output]:
        """Yields `(stdout, None, None)` or `(None, stderr, None)` until the command has ended."""
        self._is_connected = True
        while self._is_connected and (output := finish(self._process.read())):
            yield output
        self._process.check_timeout()

    def wait(
        self,
        on_pty: Optional[Callable[[bytes], object]] = None,
        on_stdout: OnOutput = None,
        on_stderr: OnOutput = None,
    ) -> CommandResult:
        """Returns the result, or raises CommandExitException or TimeoutException.

        After any other error, or after `disconnect`, it goes on from where the output stopped.
        `on_pty` is never called, since a command has no terminal.
        """
        for stdout, stderr, _ in self:
            callback = (on_stdout or self._on_stdout) if stdout else (on_stderr or self._on_stderr)
            finish(notify(callback, stdout or stderr or ""))
        if not self._process.result:
            raise PortholeError("the handle was disconnected", "disconnected")
        return self._process.outcome()

    def disconnect(self) -> None:
        """Ends a wait or an iteration at its next output. The command goes on."""
        self._is_connected = False


class Commands:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._core = AsyncCommands(sandbox)

    list = blocking(AsyncCommands.list)
    kill = blocking(AsyncCommands.kill)
    send_stdin = blocking(AsyncCommands.send_stdin)
    close_stdin = blocking(AsyncCommands.close_stdin)

    @overload
    def run(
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
    def run(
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
    ) -> CommandHandle: ...

    def run(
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
    ) -> Union[CommandResult, CommandHandle]:
        """Runs a string with `bash -lc`, or a list with no shell, for at most `timeout` seconds.

        In the foreground it returns all of the output, and raises CommandExitException unless
        the exit code is 0. In the background the gateway keeps the last 1 MiB of output, or with
        `hold_output` makes the command wait until its output is read.
        """
        starting = Process.start(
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
        process = finish(starting)
        handle = CommandHandle(process, on_stdout, on_stderr)
        return handle if background else finish(process.attend(on_stdout, on_stderr, handle))

    def connect(
        self, pid: int, timeout: Optional[float] = 60, request_timeout: Optional[float] = None
    ) -> CommandHandle:
        """Follows a command from the oldest output that is kept. `timeout` does not kill it."""
        process = finish(Process.find(self._sandbox, pid, request_timeout))
        process.stop_following_after(timeout)
        return CommandHandle(process)
