"""One HTTP request a call. No proxy or redirect ever sees the token."""

import contextlib
import json
import os
import socket
import ssl
from typing import Any, Iterator, Mapping, NamedTuple, Optional
from urllib.parse import quote, urlencode, urlsplit

from ..errors import PortholeError, TimeoutException, error_class, has_e2b_errors
from .exchange import Exchange
from .runtime import Runtime
from .tls import TlsSocket
from .upload import Upload

DEFAULT_URL = "http://127.0.0.1:6080"
#: Of one long poll: under a proxy's usual patience.
POLL_S = 20.0
#: Beyond any time that the request itself allows.
PATIENCE_S = 30.0

Fields = Mapping[str, Any]


class Answer(NamedTuple):
    status: int
    #: By their names in lower case.
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        try:
            return None if self.status == 204 else json.loads(self.body)
        except ValueError:
            raise not_a_gateway(self) from None


def given(**fields: Any) -> Fields:
    """The fields that are not None. A gateway of an earlier release refuses the others."""
    return {name: value for name, value in fields.items() if value is not None}


def read_error(answer: Answer, path: str) -> PortholeError:
    try:
        error = json.loads(answer.body)["error"]
        kind = error_class(path, answer.status, error["code"])
        return kind(error["message"], error["code"], answer.status, error)
    except (ValueError, KeyError, TypeError):
        return not_a_gateway(answer)


def not_a_gateway(answer: Answer) -> PortholeError:
    message = f"the answer (HTTP {answer.status}) is not a gateway's; is the URL right?"
    if answer.status == 400 and b"https" in answer.body.lower():
        message = "that port speaks TLS; use https://"
    return PortholeError(message, "bad_answer", answer.status)


class Transport:
    def __init__(
        self, runtime: Runtime, url: Optional[str], token: Optional[str], ca_file: Optional[str]
    ) -> None:
        self.runtime = runtime
        self._url = urlsplit(url or os.environ.get("PORTHOLE_URL") or DEFAULT_URL)
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError(f"the gateway's URL must look like {DEFAULT_URL}")
        self._host = self._url.hostname
        self._token = (token or os.environ.get("PORTHOLE_TOKEN") or "").strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise ValueError("the gateway's token is needed: pass token, or set PORTHOLE_TOKEN")
        is_secure = self._url.scheme == "https"
        self._tls = ssl.create_default_context(cafile=ca_file) if is_secure else None
        self._port = self._url.port or (443 if is_secure else 80)

    async def open(
        self,
        method: str,
        path: str,
        fields: Optional[Fields] = None,
        *,
        takes_s: float = POLL_S,
        timeout_s: Optional[float] = None,
        headers: Optional[Mapping[str, str]] = None,
        upload: Optional[Upload] = None,
    ) -> Exchange:
        """Makes a request, and raises if it is refused. The caller reads the body, and closes.

        The fields go in the query of a GET, a DELETE or an upload, without those that are None.
        `timeout_s` replaces the usual limit on silence, and 0 is no limit.
        """
        target = f"{self._url.path.rstrip('/')}/api/v1{path}"
        head = {
            "Host": self._url.netloc.encode("idna").decode(),
            "Authorization": f"Bearer {self._token}",
            "Accept-Encoding": "identity",
            **(headers or {}),
        }
        if fields and (upload or method in ("GET", "DELETE")):
            query = {
                name: value if isinstance(value, str) else json.dumps(value)
                for name, value in given(**fields).items()
            }
            target += "?" + urlencode(query, quote_via=quote)
        elif method not in ("GET", "DELETE"):
            upload = Upload(self.runtime, json.dumps(fields or {}, ensure_ascii=False))
            head["Content-Type"] = "application/json"
        if upload:
            head.update(upload.headers)

        limit_s = takes_s + PATIENCE_S if timeout_s is None else timeout_s or None
        with self._reaching(path):
            exchange = await self._connect(limit_s)
        try:
            with self._reaching(path):
                await exchange.send_head(method, target, head)
            if upload:
                await upload.send(exchange)
            with self._reaching(path):
                await exchange.read_head()
            if exchange.status >= 300 and exchange.status != 304:
                raise read_error(await self._read_answer(exchange, path), path)
        except BaseException:
            await exchange.close()
            raise
        return exchange

    async def send(
        self, method: str, path: str, fields: Optional[Fields] = None, **options: Any
    ) -> Answer:
        """As `open`, and reads the whole answer."""
        exchange = await self.open(method, path, fields, **options)
        try:
            return await self._read_answer(exchange, path)
        finally:
            await exchange.close()

    async def call(
        self, method: str, path: str, fields: Optional[Fields] = None, **options: Any
    ) -> Any:
        """As `open`, and returns the answer's JSON, or None if it has no body."""
        return (await self.send(method, path, fields, **options)).json()

    async def _connect(self, timeout_s: Optional[float]) -> Exchange:
        plain = await self.runtime.connect(self._host, self._port, timeout_s)
        if not self._tls:
            return Exchange(plain, timeout_s)
        try:
            secure = TlsSocket(plain, self._tls, self._host)
            await secure.shake_hands(timeout_s)
        except BaseException:
            await plain.close()
            raise
        return Exchange(secure, timeout_s)

    async def _read_answer(self, exchange: Exchange, path: str) -> Answer:
        parts = []
        with self._reaching(path):
            while part := await exchange.read():
                parts.append(part)
        return Answer(exchange.status, exchange.headers, b"".join(parts))

    @contextlib.contextmanager
    def _reaching(self, path: str) -> Iterator[None]:
        """Turns a failure of the connection into a PortholeError."""
        try:
            yield
        except OSError as cause:
            message = f"no answer from a gateway at {self._url.netloc}: {cause}"
            if isinstance(cause, socket.timeout) and has_e2b_errors(path):
                raise TimeoutException(message, "request_timeout") from cause
            raise PortholeError(message, "unreachable") from cause
