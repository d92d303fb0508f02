"""HEIC and AVIF, the phones' formats. pi-heif is imported only once such a file is met."""

import re
from collections.abc import Callable
from functools import cache
from typing import IO

# An item's entry, after its size: the box's name, version and flags, an id and a protection.
_ITEM = re.compile(rb"infe(?:\x02\0\0.{5}|\x03\0\0.{7})", re.DOTALL)


def formats_for(file: IO[bytes]) -> tuple[str, str]:
    """Pillow's names for them. AVIF goes first: libheif opens some that it cannot decode."""
    file.seek(0)
    if _registered()(file):
        _require_text(file.read())
    return "AVIF", "HEIF"


@cache
def _registered() -> Callable[[IO[bytes]], bool]:
    import pi_heif

    pi_heif.register_heif_opener()
    return pi_heif.is_supported


def _require_text(content: bytes) -> None:
    """pi-heif 1.0 to 1.4 crash the process where an item's type is not UTF-8."""
    for item in _ITEM.finditer(content):
        start = item.start() - 4
        entry = content[item.end() : start + int.from_bytes(content[start : item.start()], "big")]
        try:
            entry[:4].decode()  # its type
            entry[4:].partition(b"\0")[2].decode()  # past its name, that of its content
        except UnicodeDecodeError:
            raise ValueError("the type of its metadata is garbled") from None
