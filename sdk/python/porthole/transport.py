"""One HTTP request a call. No proxy or redirect ever sees the token."""

import http.client
import json
import os
import ssl
from typing import Any, Mapping, NamedTuple, Optional
from urllib.parse import quote, urlencode, urlsplit

from .errors import HumanInControl, PortholeError

DEFAULT_URL = "http://127.0.0.1:6080"
#: Of one long poll: under a proxy's usual patience.
POLL_S = 20.0
#: Beyond any time that the request itself allows.
PATIENCE_S = 30.0


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes


def read_error(answer: Answer) -> PortholeError:
    try:
        error = json.loads(answer.body)["error"]
        kind = HumanInControl if answer.status == 423 else PortholeError
        return kind(error["message"], error["code"], answer.status, error)
    except (ValueError, KeyError, TypeError):
        return not_a_gateway(answer)


def not_a_gateway(answer: Answer) -> PortholeError:
    message = f"the answer (HTTP {answer.status}) is not a gateway's; is the URL right?"
    if answer.status == 400 and b"https" in answer.body.lower():
        message = "that port speaks TLS; use https://"
    return PortholeError(message, "bad_answer", answer.status)


class Transport:
    def __init__(self, url: Optional[str], token: Optional[str], ca_file: Optional[str]) -> None:
        self._url = urlsplit(url or os.environ.get("PORTHOLE_URL") or DEFAULT_URL)
        if self._url.scheme not in ("http", "https") or not self._url.hostname:
            raise ValueError(f"the gateway's URL must look like {DEFAULT_URL}")
        self._token = (token or os.environ.get("PORTHOLE_TOKEN") or "").strip()
        if not (self._token and self._token.isascii() and self._token.isprintable()):
            raise ValueError("the gateway's token is needed: pass token, or set PORTHOLE_TOKEN")
        is_secure = self._url.scheme == "https"
        self._tls = ssl.create_default_context(cafile=ca_file) if is_secure else None

    def _connect(self, timeout_s: float) -> http.client.HTTPConnection:
        if self._tls:
            return http.client.HTTPSConnection(
                self._url.netloc, timeout=timeout_s, context=self._tls
            )
        return http.client.HTTPConnection(self._url.netloc, timeout=timeout_s)

    def send(
        self,
        method: str,
        path: str,
        fields: Optional[Mapping[str, Any]] = None,
        *,
        takes_s: float = POLL_S,
        headers: Optional[Mapping[str, str]] = None,
    ) -> Answer:
        """The fields go in the query of a GET, without those that are None."""
        target = f"{self._url.path.rstrip('/')}/api/v1{path}"
        head = {"Authorization": f"Bearer {self._token}", **(headers or {})}
        body = None
        if fields and method == "GET":
            query = {
                name: value if isinstance(value, str) else json.dumps(value)
                for name, value in fields.items()
                if value is not None
            }
            target += "?" + urlencode(query, quote_via=quote)
        elif fields:
            body = json.dumps(fields, ensure_ascii=False).encode()
            head["Content-Type"] = "application/json"

        connection = self._connect(takes_s + PATIENCE_S)
        try:
            connection.request(method, target, body, head)
            response = connection.getresponse()
            answer = Answer(response.status, response.headers, response.read())
        except (OSError, http.client.HTTPException) as cause:
            message = f"no answer from a gateway at {self._url.netloc}: {cause}"
            raise PortholeError(message, "unreachable") from cause
        finally:
            connection.close()
        if answer.status >= 300 and answer.status != 304:
            raise read_error(answer)
        return answer

    def call(
        self,
        method: str,
        path: str,
        fields: Optional[Mapping[str, Any]] = None,
        *,
        takes_s: float = POLL_S,
    ) -> Any:
        answer = self.send(method, path, fields, takes_s=takes_s)
        try:
            return None if answer.status == 204 else json.loads(answer.body)
        except ValueError:
            raise not_a_gateway(answer) from None
