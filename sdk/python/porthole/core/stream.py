"""The sandbox's one stream, and its links."""

import warnings
from typing import List, Optional, Union
from urllib.parse import quote, urldefrag, urlencode

from ..errors import StreamError
from ..models import Link, Role, StreamStatus, WindowId
from .transport import Transport, given


class AsyncStream:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def start(
        self,
        window_id: Optional[WindowId] = None,
        require_auth: bool = True,
        *,
        view_only: bool = False,
        port: Optional[int] = None,
        vnc_port: Optional[int] = None,
    ) -> StreamStatus:
        """Replaces a stream that the gateway began by itself, if nobody is watching it.

        E2B's `port` and `vnc_port` only cause a warning, since the gateway's flags set the ports.
        """
        if port or vnc_port:
            warnings.warn("port and vnc_port change nothing; use --listen and --vnc-listen")
        fields = {
            "window": window_id,
            "require_auth": require_auth,
            "view_only": view_only,
            "replace_unused": True,
        }
        return StreamStatus.read(await self._transport.call("POST", "/stream", fields))

    async def switch(self, window_id: Optional[WindowId]) -> StreamStatus:
        """To that window, or to the desktop for None. Viewers stay connected."""
        fields = {"window": window_id}
        return StreamStatus.read(await self._transport.call("PATCH", "/stream", fields))

    async def stop(self) -> None:
        await self._transport.call("DELETE", "/stream")

    async def status(self) -> StreamStatus:
        return StreamStatus.read(await self._transport.call("GET", "/stream"))

    async def get_auth_key(self) -> str:
        return (await self._standing_link("control")).key

    async def get_url(
        self,
        auto_connect: Union[bool, str, None] = True,
        view_only: bool = False,
        resize: str = "scale",
        auth_key: Optional[str] = None,
    ) -> str:
        """With `view_only`, a real observer's link, whatever key is passed.

        The page always connects by itself; `auto_connect` is taken for E2B's sake. A string in its
        place is the `auth_key`.
        """
        if isinstance(auto_connect, str):
            auth_key = auto_connect
        url = (await self._standing_link("view" if view_only else "control")).url
        if auth_key and not view_only:
            url = f"{urldefrag(url).url}#key={quote(auth_key, safe='')}"
        if resize != "scale":
            url += ("&" if "#" in url else "#") + urlencode({"resize": resize})
        return url

    async def _standing_link(self, role: Role) -> Link:
        stream = await self._transport.call("GET", "/stream")
        if stream["links"][role]:
            return Link.read(stream["links"][role])
        if not stream["running"]:
            raise StreamError("no stream is running; call stream.start()", "no_stream")
        if role == "view" and not stream["require_auth"]:
            message = "without require_auth anyone may control, so there is no observer's link"
            raise StreamError(message, "auth_off")
        message = f"the standing {role} link was revoked; use links.create()"
        raise StreamError(message, "link_not_found")


class AsyncLinks:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    async def create(
        self,
        role: Role = "view",
        *,
        ttl_s: Optional[float] = None,
        label: Optional[str] = None,
        single_use: bool = False,
        window_id: Optional[WindowId] = None,
        files: bool = False,
        recording: Optional[str] = None,
    ) -> Link:
        """With `files`, the person of a control link may move files while they drive.

        With the id of a `recording`, a view link plays that recording and opens nothing else.
        """
        fields = {
            "role": role,
            "ttl_s": ttl_s,
            "label": label,
            "single_use": single_use,
            "window": window_id,
            **given(files=files or None, recording=recording),
        }
        return Link.read(await self._transport.call("POST", "/links", fields))

    async def list(self) -> List[Link]:
        """Those that the gateway made."""
        links = (await self._transport.call("GET", "/links"))["links"]
        return [Link.read(link) for link in links if not link.get("signed")]

    async def revoke(self, link_id: str) -> None:
        await self._transport.call("DELETE", f"/links/{quote(link_id, safe='')}")
