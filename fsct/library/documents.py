"""The JSON documents in a library. A damaged one is kept and reported, and stops nothing."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from fsct.errors import FsctError

# The kinds of document.
ROUTINE = "routine"
PRACTICE = "practice"
BUNDLE = "bundle"

# What code raises on JSON that lacks the form that it expects.
MALFORMED = (
    FsctError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)

T = TypeVar("T")


@dataclass(frozen=True)
class Documents(Generic[T]):
    """Those of one kind: the readable ones by key, and the keys of the others."""

    readable: dict[str, T]
    damaged: list[str]


def parse_all(texts: Mapping[str, bytes], parse: Callable[[Any], T]) -> Documents[T]:
    documents: Documents[T] = Documents({}, [])
    for key, text in texts.items():
        try:
            documents.readable[key] = parse(json.loads(text))
        except MALFORMED:
            documents.damaged.append(key)
    return documents


def is_json_object(text: bytes) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except MALFORMED:
        return False
