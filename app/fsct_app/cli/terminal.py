"""What all commands share: how they are set up, how they print, and how they end."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import typer

from fsct.errors import FsctError
from fsct.system.paths import expanded

# Asking a process to end, and closing its terminal. Windows has no SIGHUP.
STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_READER_LEFT = (errno.EPIPE, errno.EINVAL)  # a closed pipe; the second is Windows' way to say so


class _Commands(typer.Typer):
    """Expands `~` in every path, since shells leave it after "=" and in quotes."""

    def command(self, *names: Any, **settings: Any) -> Callable[[Any], Any]:
        register = super().command(*names, **settings)

        def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
            @wraps(function)
            def with_paths_expanded(**values: Any) -> Any:
                return function(**{name: _expand_paths(value) for name, value in values.items()})

            register(with_paths_expanded)
            return function

        return decorate


def _expand_paths(value: Any) -> Any:
    if isinstance(value, list):
        return [*map(_expand_paths, value)]
    return expanded(value) if isinstance(value, Path) else value


def commands(description: str | None = None) -> typer.Typer:
    return _Commands(
        help=description, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
    )


def complain(error: object) -> None:
    typer.echo(f"fsct: {error}", err=True)


class _Output(io.TextIOWrapper):
    """Once a write fails, all further text is discarded, so that the command's work goes on."""

    failure: OSError | None = None

    def write(self, text: str) -> int:
        try:
            return super().write(text)
        except OSError as error:
            self._discard(error)
            return len(text)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            self._discard(error)

    def _discard(self, error: OSError) -> None:
        self.failure = error
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), self.fileno())


def _tolerant(stream: Any) -> Any:
    if not isinstance(stream, io.TextIOWrapper):  # None, where the process was given no such stream
        return stream
    # Redirected output on Windows has a code page, in which not every name can be written.
    return _Output(stream.buffer, stream.encoding, "backslashreplace", line_buffering=True)


def output_failure() -> OSError | None:
    """Why standard output takes no more. A command that only prints can then stop."""
    return sys.stdout.failure if isinstance(sys.stdout, _Output) else None


def _stop(number: int, _: object) -> None:
    """Unwind as Ctrl+C does, so that work is saved and temporary files are removed."""
    for other in STOP_SIGNALS:
        signal.signal(other, signal.SIG_IGN)  # a terminal that closes sends two
    sys.exit(128 + number)


def run(program: typer.Typer) -> None:
    """An error that a user can cause becomes one line on standard error, and exit status 1."""
    sys.stdout, sys.stderr = _tolerant(sys.stdout), _tolerant(sys.stderr)
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    # Pillow warns of odd metadata, and of sizes that fsct refuses itself.
    warnings.filterwarnings("ignore", module=r"PIL\.")
    atexit.register(gc.freeze)  # the last collection would take a tenth of a short command
    try:
        program()
    except FsctError as error:
        complain(error)
        sys.exit(1)
    finally:
        if (failure := output_failure()) and failure.errno not in _READER_LEFT:
            complain(f"cannot write to standard output: {failure.strerror}")
            sys.exit(1)
