"""What a call can raise."""

from typing import Any, Mapping, Optional


class PortholeError(Exception):
    """`code` is the API's, or the client's own with a `status` of 0."""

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
