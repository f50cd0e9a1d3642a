"""Paths and entries between Python's forms and the API's.

Bytes of a name that are not UTF-8 appear in a string as lone surrogates, as in `os.listdir`.
"""

import os
import posixpath
import re
import stat
from datetime import datetime
from typing import Union

from ..errors import InvalidArgumentException
from ..results import EntryInfo, FileType
from .transport import Fields

Path = Union[str, bytes, "os.PathLike[str]"]


def without_tilde(path: str) -> str:
    """E2B's `~` is where relative paths start."""
    return "." + path[1:] if path == "~" or path.startswith("~/") else path


def path_field(path: Path, name: str = "path") -> Fields:
    """The field that names a path: as it is if it is plain ASCII, and otherwise in hex."""
    given = os.fspath(path)
    text = without_tilde(_decode(given) if isinstance(given, bytes) else given)
    if text.isascii() and text.isprintable():
        return {name: text}
    try:
        return {f"{name}_hex": text.encode("utf-8", "surrogateescape").hex()}
    except UnicodeEncodeError:
        raise InvalidArgumentException(f"{text!r} cannot be a path") from None


def read_entry(answer: Fields) -> EntryInfo:
    path, name = answer["path"], answer["name"]
    if answer["path_hex"]:
        path = _decode(bytes.fromhex(answer["path_hex"]))
        name = posixpath.basename(path)
    target = answer["symlink_target"]
    is_link = target is not None
    if is_link:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(path), target))
    other = FileType.SYMLINK if is_link else None
    kind = {"file": FileType.FILE, "dir": FileType.DIR}.get(answer["type"], other)
    letter = "L" if is_link else "d" if kind is FileType.DIR else "-"
    return EntryInfo(
        name=name,
        type=kind,
        path=path,
        size=answer["size"],
        mode=answer["mode"],
        permissions=letter + stat.filemode(answer["mode"] & 0o777)[1:],
        owner=answer["owner"],
        group=answer["group"],
        modified_time=_read_time(answer["modified"]),
        symlink_target=target,
    )


def _decode(path: bytes) -> str:
    return path.decode("utf-8", "surrogateescape")


def _read_time(text: str) -> datetime:
    """Before Python 3.11, `fromisoformat` takes no Z, and only 3 or 6 digits of a fraction."""
    text = re.sub(r"\.\d+", lambda fraction: fraction[0].ljust(7, "0")[:7], text)
    return datetime.fromisoformat(text.replace("Z", "+00:00"))
