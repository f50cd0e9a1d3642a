"""One command in the sandbox: its output as far as it has been read, its input and its end."""

import base64
import contextlib
import math
import time
import warnings
from collections import deque
from typing import Any, Deque, List, Mapping, Optional, Sequence, Tuple, Union

from ..errors import (
    CommandExitException,
    InvalidArgumentException,
    NotFoundException,
    PortholeError,
    TimeoutException,
)
from ..results import CommandResult
from .event_loop import Callback, notify
from .paths import without_tilde
from .sandbox import Sandbox
from .transport import PATIENCE_S, POLL_S, Fields, given
from .turns import INTERRUPTIONS
from .upload import as_bytes

Command = Union[str, Sequence[str]]
OnOutput = Optional[Callback[str]]
#: Some of stdout, or some of stderr. E2B's third place is for a terminal's output.
Output = Tuple[Optional[str], Optional[str], None]

#: In base64, this much input fits the API's limit of 1 MiB on a body.
STDIN_PART_BYTES = 512 * 1024
#: How often input is offered again to a command that has not read what it has.
STDIN_RETRY_S = 0.05
#: The pauses before output is asked for again, when the gateway cannot be reached.
RECONNECT_PAUSES_S = (0.1, 0.5, 2.0)
#: How long an interrupted call spends on killing its command.
ABANDON_S = 5.0
#: The signals that have a name in E2B's `error`, by their numbers on Linux.
SIGNAL_NAMES = {1: "hangup", 2: "interrupt", 9: "killed", 15: "terminated"}


async def list_commands(sandbox: Sandbox, timeout_s: Optional[float]) -> List[Fields]:
    """The commands that run and those that ended lately, oldest first."""
    return list((await sandbox.look("/commands", None, timeout_s))["commands"])


def _is_passing(error: PortholeError) -> bool:
    """Whether the network or a proxy failed, so that the same request may succeed later."""
    is_proxys = error.code == "bad_answer" and error.status >= 500
    return is_proxys or error.code in ("unreachable", "request_timeout")


class Process:
    def __init__(self, sandbox: Sandbox, description: Fields) -> None:
        self.pid: int = description["pid"]
        #: As of when the command was started or found.
        self.was_running: bool = description["running"]
        #: None until the command has ended.
        self.result: Optional[CommandResult] = None
        self.stdout: List[str] = []
        self.stderr: List[str] = []
        self._sandbox = sandbox
        self._id = description["id"]
        self._path = f"/commands/{self._id}"
        self._after = 0
        self._unread: Deque[Output] = deque()
        self._is_truncated = False
        self._has_answer = False
        #: Whether output was dropped after the first answer, which E2B would have delivered.
        self._has_gap = False
        self._has_timed_out = False
        self._deadline = math.inf
        self._last_failure: Optional[PortholeError] = None

    @classmethod
    async def start(
        cls,
        sandbox: Sandbox,
        cmd: Command,
        *,
        envs: Optional[Mapping[str, str]],
        user: Optional[str],
        cwd: Optional[str],
        stdin: Optional[bool],
        hold_output: bool,
        timeout: Optional[float],
        request_timeout: Optional[float],
        retry: Optional[bool],
    ) -> "Process":
        if stdin not in (None, True, False):
            raise InvalidArgumentException("stdin is True or False; send input with send_stdin")
        await sandbox.check_user(user, retry)
        fields = given(
            command=cmd if isinstance(cmd, str) else list(cmd),
            env=dict(envs) if envs else None,
            cwd=without_tilde(str(cwd)) if cwd else None,
            keep_stdin_open=bool(stdin),
            timeout_s=timeout or 0,
            background=True,
            hold_output=hold_output,
        )
        answer = await sandbox.change("POST", "/commands", fields, request_timeout, retry)
        process = cls(sandbox, answer)
        process._take(answer)
        return process

    @classmethod
    async def find(cls, sandbox: Sandbox, pid: int, request_timeout: Optional[float]) -> "Process":
        """The latest command with that pid, which may have ended."""
        for description in reversed(await list_commands(sandbox, request_timeout)):
            if description["pid"] == pid:
                return cls(sandbox, description)
        raise NotFoundException(f"no command has the pid {pid}", "command_not_found")

    def stop_following_after(self, timeout_s: Optional[float]) -> None:
        self._deadline = time.monotonic() + timeout_s if timeout_s else math.inf

    async def read(self) -> Optional[Output]:
        """Waits for more output, and returns None at its end. After an error it can go on."""
        while not self._unread and not self.result:
            try:
                self._take(await self._poll())
            except PortholeError as error:
                self._last_failure = error
                raise
        return self._unread.popleft() if self._unread else None

    async def follow(self, on_stdout: OnOutput, on_stderr: OnOutput) -> None:
        """Passes the output to the callbacks until the command has ended."""
        while output := await self.read():
            stdout, stderr, _ = output
            await notify(on_stdout if stdout else on_stderr, stdout or stderr or "")

    async def attend(self, on_stdout: OnOutput, on_stderr: OnOutput, handle: Any) -> CommandResult:
        """Follows a command whose caller has no handle.

        If the gateway does not give the output, the error carries `handle`. If the call is
        cancelled or a callback raises, the command is killed, since nobody will read its output.
        """
        try:
            await self.follow(on_stdout, on_stderr)
        except (Exception, SystemExit, *INTERRUPTIONS) as error:
            if self._last_failure and error is self._last_failure:
                self._last_failure.handle = handle
            elif not self.result:
                with contextlib.suppress(PortholeError):
                    await self._sandbox.transport.call("DELETE", self._path, timeout_s=ABANDON_S)
            raise
        return self.outcome()

    def check_timeout(self) -> None:
        """Raises if the gateway has killed the command at its timeout."""
        if self.result and self._has_timed_out:
            message = "the command was killed at its `timeout`; pass a longer one, or 0 for none"
            details = {"pid": self.pid, "stdout": self.result.stdout, "stderr": self.result.stderr}
            raise TimeoutException(message, "command_timeout", 0, details)

    def outcome(self) -> CommandResult:
        """Returns the result of a command that has ended, or raises how it failed."""
        assert self.result
        if self._has_gap:
            warnings.warn("some of a command's output was dropped; run it with hold_output=True")
        self.check_timeout()
        if self.result.exit_code != 0:
            raise CommandExitException(**vars(self.result))
        return self.result

    async def is_running(self, timeout_s: Optional[float]) -> bool:
        commands = [] if self.result else await list_commands(self._sandbox, timeout_s)
        return any(each["id"] == self._id and each["running"] for each in commands)

    async def kill(self, timeout_s: Optional[float], retry: Optional[bool]) -> None:
        with contextlib.suppress(NotFoundException):
            await self._sandbox.change("DELETE", self._path, None, timeout_s, retry)

    async def send_stdin(
        self, data: Union[str, bytes], timeout_s: Optional[float], retry: Optional[bool]
    ) -> None:
        """Sends input in parts. An error's `details["sent"]` counts the bytes that were taken."""
        whole = as_bytes(data)
        for sent in range(0, max(len(whole), 1), STDIN_PART_BYTES):
            part = base64.b64encode(whole[sent:sent + STDIN_PART_BYTES]).decode()
            try:
                await self._post_stdin({"stdin_base64": part}, timeout_s, retry)
            except PortholeError as error:
                error.details = {**error.details, "sent": sent}
                raise

    async def close_stdin(self, timeout_s: Optional[float], retry: Optional[bool]) -> None:
        await self._post_stdin({"close": True}, timeout_s, retry)

    async def _post_stdin(
        self, fields: Fields, timeout_s: Optional[float], retry: Optional[bool]
    ) -> None:
        deadline = time.monotonic() + (PATIENCE_S if timeout_s is None else timeout_s or math.inf)
        while True:
            try:
                await self._sandbox.change("POST", f"{self._path}/stdin", fields, timeout_s, retry)
                return
            except PortholeError as error:
                if error.code == "stdin_closed" and not await self.is_running(timeout_s):
                    message = f"the command with the pid {self.pid} has ended"
                    raise NotFoundException(message, "command_not_found") from None
                if error.code != "stdin_full" or time.monotonic() > deadline:
                    raise
            await self._sandbox.transport.runtime.sleep(STDIN_RETRY_S)

    async def _poll(self) -> Any:
        pauses_s = list(RECONNECT_PAUSES_S)
        while True:
            left_s = self._deadline - time.monotonic()
            if left_s <= 0:
                self._deadline = math.inf
                message = "the command still runs after the `timeout` of connect; pass 0 for none"
                raise TimeoutException(message, "follow_timeout")
            fields = {"after": self._after, "wait": round(min(left_s, POLL_S), 3)}
            try:
                return await self._sandbox.look(self._path, fields, None)
            except PortholeError as error:
                if not (pauses_s and _is_passing(error)):
                    raise
            await self._sandbox.transport.runtime.sleep(pauses_s.pop(0))

    def _take(self, answer: Fields) -> None:
        self._after = answer["next"]
        self._is_truncated |= answer["truncated"]
        self._has_gap |= answer["truncated"] and self._has_answer
        self._has_answer = True
        if answer["stdout"]:
            self.stdout.append(answer["stdout"])
            self._unread.append((answer["stdout"], None, None))
        if answer["stderr"]:
            self.stderr.append(answer["stderr"])
            self._unread.append((None, answer["stderr"], None))
        if answer["running"]:
            return
        code, signal = answer["exit_code"], answer["signal"]
        error = f"exit status {code}" if code else None
        if code is None:
            code, error = -1, f"signal: {SIGNAL_NAMES.get(signal, signal)}"
        self._has_timed_out = answer["timed_out"]
        self.result = CommandResult(
            "".join(self.stderr), "".join(self.stdout), code, error, self._is_truncated
        )
