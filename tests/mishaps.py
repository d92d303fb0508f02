"""Real processes that are killed at a chosen moment, run out of disk, or may not write."""

import itertools
import multiprocessing
import os
import signal
import sys
import warnings

import pytest

import fsct

DONE, KILLED = "done", "killed"
_NOBODY = 65534

# Forking spares each of these processes its imports.
forks = pytest.mark.skipif(sys.platform != "linux", reason="forking is safe on Linux only")


def run(work, mishap):
    """DONE, KILLED, or the message of the `FsctError` that stopped the work."""
    context = multiprocessing.get_context("fork")
    answer, sender = context.Pipe(duplex=False)

    def child():
        mishap()
        try:
            work()
        except fsct.FsctError as error:
            sender.send(str(error))
        else:
            sender.send(DONE)

    with warnings.catch_warnings(), answer, sender:
        warnings.filterwarnings("ignore", ".*multi-threaded", DeprecationWarning)
        (process := context.Process(target=child)).start()
        process.join(60)
        process.kill()
        assert process.exitcode in (0, -signal.SIGKILL, -signal.SIGXFSZ)
        return KILLED if process.exitcode else answer.recv()


def full_at(size):
    """No file can be written past `size` bytes."""

    def limit():
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    return limit


def killed_at_byte(size):
    """In the middle of the first write that passes `size` bytes of a file."""

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        full_at(size)()

    return limit


def killed_at_each_step(work):
    """Kills `work` before its first change to a folder, then its second, until it gets through."""

    def arm():
        changes = itertools.count()

        def hook(event, _):
            if (
                event in ("os.mkdir", "os.rename", "os.remove", "os.rmdir")
                and next(changes) == step
            ):
                os.kill(os.getpid(), signal.SIGKILL)

        sys.addaudithook(hook)

    for step in itertools.count():  # noqa: B007
        outcome = run(work, arm)
        assert outcome in (DONE, KILLED)
        yield
        if outcome == DONE:
            return


def without_privileges():
    """Root writes where no one may."""
    if os.getuid() == 0:
        os.setuid(_NOBODY)
