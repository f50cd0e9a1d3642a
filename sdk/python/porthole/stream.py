"""The sandbox's one stream, and its links."""

from typing import List, Optional
from urllib.parse import quote, urldefrag, urlencode

from .errors import PortholeError
from .models import Link, Role, StreamStatus, WindowId
from .transport import Transport


class Stream:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def start(
        self,
        window_id: Optional[WindowId] = None,
        require_auth: bool = True,
        *,
        view_only: bool = False,
    ) -> StreamStatus:
        """Replaces a stream that the gateway began by itself, if nobody is watching it."""
        fields = {
            "window": window_id,
            "require_auth": require_auth,
            "view_only": view_only,
            "replace_unused": True,
        }
        return StreamStatus.read(self._transport.call("POST", "/stream", fields))

    def switch(self, window_id: Optional[WindowId]) -> StreamStatus:
        """To that window, or to the desktop for None. Viewers stay connected."""
        return StreamStatus.read(self._transport.call("PATCH", "/stream", {"window": window_id}))

    def stop(self) -> None:
        self._transport.call("DELETE", "/stream")

    def status(self) -> StreamStatus:
        return StreamStatus.read(self._transport.call("GET", "/stream"))

    def get_auth_key(self) -> str:
        return self._standing_link("control").key

    def get_url(
        self,
        auth_key: Optional[str] = None,
        view_only: bool = False,
        *,
        resize: str = "scale",
        auto_connect: bool = True,
    ) -> str:
        """With `view_only`, a real observer's link, whatever key is passed.

        The page always connects by itself; `auto_connect` is taken for E2B's sake.
        """
        url = self._standing_link("view" if view_only else "control").url
        if auth_key and not view_only:
            url = f"{urldefrag(url).url}#key={quote(auth_key, safe='')}"
        if resize != "scale":
            url += ("&" if "#" in url else "#") + urlencode({"resize": resize})
        return url

    def _standing_link(self, role: Role) -> Link:
        stream = self._transport.call("GET", "/stream")
        if stream["links"][role]:
            return Link.read(stream["links"][role])
        if not stream["running"]:
            raise PortholeError("no stream is running; call stream.start()", "no_stream")
        if role == "view" and not stream["require_auth"]:
            message = "without require_auth anyone may control, so there is no observer's link"
            raise PortholeError(message, "auth_off")
        message = f"the standing {role} link was revoked; use links.create()"
        raise PortholeError(message, "link_not_found")


class Links:
    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    def create(
        self,
        role: Role = "view",
        *,
        ttl_s: Optional[float] = None,
        label: Optional[str] = None,
        single_use: bool = False,
        window_id: Optional[WindowId] = None,
    ) -> Link:
        fields = {
            "role": role,
            "ttl_s": ttl_s,
            "label": label,
            "single_use": single_use,
            "window": window_id,
        }
        return Link.read(self._transport.call("POST", "/links", fields))

    def list(self) -> List[Link]:
        """Those that the gateway made."""
        links = self._transport.call("GET", "/links")["links"]
        return [Link.read(link) for link in links if not link.get("signed")]

    def revoke(self, link_id: str) -> None:
        self._transport.call("DELETE", f"/links/{quote(link_id, safe='')}")
