"""Mouse, keyboard and programs: all that has to wait while a person drives."""

import re
from functools import partial
from typing import Any, List, Literal, Optional, Sequence, Tuple, Union

from ..errors import HumanInControl, PortholeError
from ..models import Action, Button, Dialect, Launched, Observation, WindowId
from .transport import Transport, given
from .turns import Turns

Direction = Literal["up", "down", "left", "right"]
Point = Tuple[float, float]
Coordinate = Optional[float]

#: Long text in a slow program takes its time. The gateway ends a batch that is stuck.
BATCH_S = 3600


def scroll_by(direction: Union[Direction, int], amount: int) -> Action:
    """The action that turns the wheel. A number in place of a direction is positive for up."""
    if isinstance(direction, str):
        if direction not in ("up", "down", "left", "right"):
            raise ValueError(f"direction must be up, down, left or right, not {direction!r}")
        notches = amount if direction in ("up", "left") else -amount
    else:
        notches = direction
    return {"type": "scroll", "amount": notches, "horizontal": direction in ("left", "right")}


def _rest_of_typing(action: Action, typed: int) -> Optional[Action]:
    """The action that types what is left of a text, without clearing the field a second time.

    It is None if a Tab or an Enter has left the action's element, where the rest does not belong.
    """
    text = action["text"]
    if action.get("element") is not None and re.search(r"[\t\r\n]", text[:typed]):
        return None
    rest = {name: value for name, value in action.items() if name != "clear"}
    return {**rest, "text": text[typed:]}


class Hands:
    """After a person's turn, each method raises HumanInControl, or with `retry` goes on."""

    def __init__(self, transport: Transport, turns: Turns) -> None:
        self._transport = transport
        self._turns = turns

    async def act(
        self,
        actions: Sequence[Action],
        *,
        window_id: Optional[WindowId] = None,
        size: Optional[Tuple[int, int]] = None,
        epoch: Optional[int] = None,
        retry: Optional[bool] = None,
    ) -> None:
        """Runs a batch of the API's actions. A retry leaves out what had already run.

        `size` and `epoch` are those of the screenshot by which the actions were planned.
        """
        left = list(actions)

        async def send() -> None:
            fields = {"actions": left, "window": window_id, **given(size=size, epoch=epoch)}
            await self._transport.call("POST", "/input", fields, takes_s=BATCH_S)

        def resumes(refusal: HumanInControl) -> bool:
            del left[:refusal.completed]
            if refusal.typed:
                rest = _rest_of_typing(left[0], refusal.typed)
                if not rest:
                    return False
                left[0] = rest
            return self._turns.retries(retry)

        await self._turns.act(send, resumes)

    async def computer(
        self,
        dialect: Dialect,
        action: Any,
        *,
        size: Optional[Tuple[int, int]] = None,
        epoch: Optional[int] = None,
        settle_ms: Optional[float] = None,
    ) -> Observation:
        """Runs an action as the model wrote it: JSON, or an object of the vendor's library.

        It is never retried after a person's turn, since the model has to look again.
        """
        if hasattr(action, "model_dump"):
            action = action.model_dump(mode="json")
        fields = given(dialect=dialect, action=action, size=size, epoch=epoch, settle_ms=settle_ms)
        answer = await self._turns.act(
            partial(self._transport.call, "POST", "/computer", fields, takes_s=BATCH_S),
            lambda refusal: False,
        )
        return Observation.read(answer)

    async def click(
        self,
        x: Coordinate = None,
        y: Coordinate = None,
        *,
        button: Button = "left",
        count: int = 1,
        window_id: Optional[WindowId] = None,
        retry: Optional[bool] = None,
    ) -> None:
        action = {"type": "click", "x": x, "y": y, "button": button, "count": count}
        await self.act([action], window_id=window_id, retry=retry)

    async def left_click(
        self, x: Coordinate = None, y: Coordinate = None, *, retry: Optional[bool] = None
    ) -> None:
        await self.click(x, y, retry=retry)

    async def right_click(
        self, x: Coordinate = None, y: Coordinate = None, *, retry: Optional[bool] = None
    ) -> None:
        await self.click(x, y, button="right", retry=retry)

    async def middle_click(
        self, x: Coordinate = None, y: Coordinate = None, *, retry: Optional[bool] = None
    ) -> None:
        await self.click(x, y, button="middle", retry=retry)

    async def double_click(
        self, x: Coordinate = None, y: Coordinate = None, *, retry: Optional[bool] = None
    ) -> None:
        await self.click(x, y, count=2, retry=retry)

    async def move_mouse(self, x: float, y: float, *, retry: Optional[bool] = None) -> None:
        await self.act([{"type": "move", "x": x, "y": y}], retry=retry)

    async def mouse_press(self, button: Button = "left", *, retry: Optional[bool] = None) -> None:
        await self.act([{"type": "mouse_down", "button": button}], retry=retry)

    async def mouse_release(
        self, button: Button = "left", *, retry: Optional[bool] = None
    ) -> None:
        await self.act([{"type": "mouse_up", "button": button}], retry=retry)

    async def drag(self, fr: Point, to: Point, *, retry: Optional[bool] = None) -> None:
        await self.act([{"type": "drag", "from": fr, "to": to}], retry=retry)

    async def scroll(
        self,
        direction: Union[Direction, int] = "down",
        amount: int = 1,
        *,
        retry: Optional[bool] = None,
    ) -> None:
        """As `scroll("up", 3)`, or as `scroll(3)`, where positive is up."""
        await self.act([scroll_by(direction, amount)], retry=retry)

    async def write(
        self,
        text: str,
        *,
        delay_in_ms: float = 0,
        chunk_size: Optional[int] = None,
        retry: Optional[bool] = None,
    ) -> None:
        """Exact with no delay. `chunk_size` is taken for E2B's sake, and changes nothing."""
        for part in text.replace("\r\n", "\n") if delay_in_ms else [text]:
            await self.act([{"type": "type", "text": part}], retry=retry)
            if delay_in_ms:
                await self._transport.runtime.sleep(delay_in_ms / 1000)

    async def press(self, key: Union[str, Sequence[str]], *, retry: Optional[bool] = None) -> None:
        """As "enter", "ctrl+c" or ["ctrl", "c"]."""
        keys = key if isinstance(key, str) else "+".join(key)
        await self.act([{"type": "key", "keys": keys}], retry=retry)

    async def set_clipboard(self, text: str, *, retry: Optional[bool] = None) -> None:
        await self._turns.act(
            partial(self._transport.call, "PUT", "/clipboard", {"text": text}),
            lambda refusal: self._turns.retries(retry),
        )

    async def launch(
        self,
        application: Union[str, Sequence[str]],
        uri: Optional[str] = None,
        *,
        wait_s: float = 0,
        retry: Optional[bool] = None,
    ) -> Launched:
        """A program, a desktop file's name, or a list of a program and its arguments.

        `wait_s` is for its window.
        """
        command = [application] if isinstance(application, str) else list(application)
        command += [uri] if uri else []
        try:
            return await self._launch(command, wait_s, retry)
        except PortholeError as failure:
            is_name = isinstance(application, str) and re.fullmatch(r"\w[^/]*", application)
            if failure.code != "launch_failed" or not is_name:
                raise
            try:
                return await self._launch(["gtk-launch", *command], wait_s, retry)
            except PortholeError as second:
                raise failure if second.status == 422 else second from None

    async def _launch(self, command: List[str], wait_s: float, retry: Optional[bool]) -> Launched:
        fields = {"command": command, "wait_s": wait_s}
        answer = await self._turns.act(
            partial(self._transport.call, "POST", "/launch", fields, takes_s=wait_s),
            lambda refusal: self._turns.retries(retry) and "pid" not in refusal.details,
        )
        return Launched.read(answer)

    async def open(
        self, file_or_url: str, *, wait_s: float = 0, retry: Optional[bool] = None
    ) -> Launched:
        """With the sandbox's xdg-open."""
        target = f"./{file_or_url}" if file_or_url.startswith("-") else file_or_url
        return await self.launch("xdg-open", target, wait_s=wait_s, retry=retry)
