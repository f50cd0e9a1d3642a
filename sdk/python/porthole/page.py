"""The blocking form of `page`."""

from .blocking import blocking
from .core.hands import Hands
from .core.page import AsyncPage
from .core.transport import Transport
from .core.turns import Turns


class Page:
    def __init__(self, transport: Transport, turns: Turns, hands: Hands) -> None:
        self._core = AsyncPage(transport, turns, hands)

    read = blocking(AsyncPage.read)
    goto = blocking(AsyncPage.goto)
    back = blocking(AsyncPage.back)
    forward = blocking(AsyncPage.forward)
    reload = blocking(AsyncPage.reload)
    close = blocking(AsyncPage.close)
    click = blocking(AsyncPage.click)
    type = blocking(AsyncPage.type)
    select = blocking(AsyncPage.select)
    upload = blocking(AsyncPage.upload)
    move = blocking(AsyncPage.move)
    scroll = blocking(AsyncPage.scroll)
