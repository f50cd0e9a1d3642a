"""Client of Porthole's API, under the names of E2B Desktop."""

from .client import Porthole
from .errors import HumanInControl, PortholeError
from .models import Event, Launched, Link, Screenshot, StreamStatus, Turn, Window

__all__ = [
    "Event",
    "HumanInControl",
    "Launched",
    "Link",
    "Porthole",
    "PortholeError",
    "Screenshot",
    "StreamStatus",
    "Turn",
    "Window",
]
