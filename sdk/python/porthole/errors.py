"""What a call can raise."""

from typing import Any, Dict, Mapping, Optional, Tuple, Type

from .results import CommandResult


class PortholeError(Exception):
    """`code` is the API's, or the client's own with a `status` of 0."""

    #: Set if `commands.run` lost sight of a command that goes on. Its `wait` loses no output.
    handle: Any = None

    def __init__(
        self,
        message: str,
        code: str = "",
        status: int = 0,
        details: Optional[Mapping[str, Any]] = None,
    ) -> None:
        super().__init__(message)
        self.code = code
        self.status = status
        self.details = details or {}


class HumanInControl(PortholeError):
    """A person took a turn, so the screen may have changed."""

    #: False if they were still driving when the wait ran out.
    handed_back = False

    @property
    def completed(self) -> int:
        """How many actions of the batch had run."""
        return int(self.details.get("completed", 0))

    @property
    def typed(self) -> int:
        """How many characters of the next had been typed."""
        return int(self.details.get("typed", 0))


class StreamError(PortholeError, RuntimeError):
    """The stream is not in the state that the call needs. E2B raises RuntimeError for that."""


#: E2B's name for the base of its errors.
SandboxException = PortholeError


class TimeoutException(PortholeError):
    """A command, a watch or a request ran out of time."""


class InvalidArgumentException(PortholeError):
    """An argument is wrong, or cannot be honoured."""

    def __init__(
        self,
        message: str,
        code: str = "bad_request",
        status: int = 0,
        details: Optional[Mapping[str, Any]] = None,
    ) -> None:
        super().__init__(message, code, status, details)


class NotFoundException(PortholeError):
    """There is no such command or file."""


class FileNotFoundException(NotFoundException):
    """There is no such file or folder."""


class NotEnoughSpaceException(PortholeError):
    """The sandbox's disk is full."""


class AuthenticationException(PortholeError):
    """The gateway does not know the token."""


class RateLimitException(PortholeError):
    """Too many commands run, or a command has too much input that it has not read."""


class CommandExitException(PortholeError, CommandResult):
    """A command ended with a code other than 0. The exception is also the command's result."""

    __hash__ = PortholeError.__hash__

    def __init__(
        self,
        stderr: str,
        stdout: str,
        exit_code: int,
        error: Optional[str],
        truncated: bool = False,
    ) -> None:
        message = f"the command failed ({error})" + (f":\n{stderr}" if stderr else "")
        PortholeError.__init__(self, message, "command_exited")
        CommandResult.__init__(self, stderr, stdout, exit_code, error, truncated)

    def __reduce__(self) -> Tuple[Any, ...]:
        return type(self), (self.stderr, self.stdout, self.exit_code, self.error, self.truncated)


_E2B_CLASSES_BY_CODE: Dict[str, Type[PortholeError]] = {
    "command_failed": InvalidArgumentException,
    "command_not_found": NotFoundException,
    "file_exists": InvalidArgumentException,
    "file_not_found": FileNotFoundException,
    "not_a_file": InvalidArgumentException,
    "not_a_folder": InvalidArgumentException,
}
_E2B_CLASSES_BY_STATUS: Dict[int, Type[PortholeError]] = {
    400: InvalidArgumentException,
    401: AuthenticationException,
    429: RateLimitException,
    507: NotEnoughSpaceException,
}


def has_e2b_errors(path: str) -> bool:
    return path.startswith(("/commands", "/files"))


def error_class(path: str, status: int, code: str) -> Type[PortholeError]:
    """The class for that refusal by that route."""
    if status == 423:
        return HumanInControl
    if has_e2b_errors(path):
        return _E2B_CLASSES_BY_CODE.get(code, _E2B_CLASSES_BY_STATUS.get(status, PortholeError))
    return StreamError if code == "stream_running" else PortholeError
