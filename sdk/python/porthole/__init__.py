"""Client of Porthole's API, under the names of E2B Desktop."""

from .client import Porthole
from .errors import HumanInControl, PortholeError
from .models import Event, Launched, Link, Observation, Screenshot, StreamStatus, Turn, Window
from .signing import SignedLink, derive_link_secret, sign_link

__all__ = [
    "Event",
    "HumanInControl",
    "Launched",
    "Link",
    "Observation",
    "Porthole",
    "PortholeError",
    "Screenshot",
    "SignedLink",
    "StreamStatus",
    "Turn",
    "Window",
    "derive_link_secret",
    "sign_link",
]
