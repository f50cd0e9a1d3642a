"""Links that a backend makes with no call to the sandbox."""

import base64
import hmac
import json
import math
import secrets
import time
from dataclasses import dataclass, field
from typing import Optional

from .models import Role, WindowId

MIN_SECRET_BYTES = 32
MAX_TTL_S = 24 * 3600
MAX_LABEL_BYTES = 200


@dataclass(frozen=True)
class SignedLink:
    #: What `links.revoke` takes.
    id: str
    key: str = field(repr=False)
    #: None unless the gateway's URL was given.
    url: Optional[str] = field(repr=False)


def _sign(secret: str, message: str) -> bytes:
    key = secret.strip().encode()
    if len(key) < MIN_SECRET_BYTES:
        raise ValueError(f"a secret needs {MIN_SECRET_BYTES} bytes or more")
    return hmac.digest(key, message.encode(), "sha256")


def _base64url(value: object) -> str:
    data = value if isinstance(value, bytes) else json.dumps(value, ensure_ascii=False).encode()
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def derive_link_secret(master_secret: str, name: str) -> str:
    """What goes into that sandbox's --link-secret-file. The master cannot be worked out from it."""
    return _sign(master_secret, f"porthole-link-secret:{name}").hex()


def sign_link(
    link_secret: str,
    name: str,
    *,
    role: Role = "view",
    ttl_s: float = 3600,
    url: Optional[str] = None,
    label: Optional[str] = None,
    window_id: Optional[WindowId] = None,
    files: bool = False,
) -> SignedLink:
    """With `files`, the person of a control link may move files while they drive."""
    if role not in ("view", "control"):
        raise ValueError("role must be view or control")
    if files and role != "control":
        raise ValueError("only a control link can allow files")
    if not 0 < ttl_s <= MAX_TTL_S:
        raise ValueError("a signed link lives for at most a day")
    if label and len(label.encode()) > MAX_LABEL_BYTES:
        raise ValueError(f"a label has at most {MAX_LABEL_BYTES} bytes")
    link_id = secrets.token_hex(12)
    claims = {
        "aud": name,
        "role": role,
        "exp": math.ceil(time.time() + ttl_s),
        "jti": link_id,
        "label": label,
        "window": window_id,
        "files": files or None,
    }
    given = {claim: value for claim, value in claims.items() if value is not None}
    body = f"{_base64url({'alg': 'HS256', 'typ': 'JWT'})}.{_base64url(given)}"
    key = f"{body}.{_base64url(_sign(link_secret, body))}"
    return SignedLink(link_id, key, url and f"{url.rstrip('/')}/#key={key}")
