"""Use every core: one-thread model calls side by side scale better than one call's threads."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from itertools import chain, count, islice, takewhile
from threading import Event
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST = 8  # each worker holds a decoded picture, and they share Python's lock
_AHEAD = 8  # answers for each worker, so that one slow item does not stall the others


def cores() -> int:
    """Those that this process may use."""
    own = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(own or 1, _MOST)


def ordered(
    work: Callable[[T], R],
    items: Iterable[T],
    *,
    workers: int | None = None,
    ahead: int = _AHEAD,
    leaving: Event | None = None,
) -> Generator[R, None, None]:
    """`map` on threads. Memory stays flat: it runs at most `ahead` items a worker in advance.

    It ends only with its running work. Long work watches `leaving`, so that Ctrl+C need not wait.
    """
    workers = workers or cores()
    pool, pending = ThreadPoolExecutor(workers), deque[Future[R]]()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) >= ahead * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        if leaving:
            leaving.set()
        pool.shutdown(cancel_futures=True)


def prefetched(items: Iterator[T]) -> Generator[T, None, None]:
    """The same items, the next few made on another thread while this one is used."""
    with closing(ordered(lambda _: [*islice(items, 1)], count(), workers=1, ahead=4)) as made:
        yield from chain.from_iterable(takewhile(bool, made))
