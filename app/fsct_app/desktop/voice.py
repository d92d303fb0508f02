"""The system's own voice, for the window. It runs as a process, since speaking blocks."""

import subprocess
import sys
from contextlib import suppress


class Voice:
    def __init__(self) -> None:
        self._speaker = subprocess.Popen(
            [sys.executable, __file__], stdin=subprocess.PIPE, bufsize=0
        )

    def say(self, text: str) -> None:
        assert self._speaker.stdin is not None
        with suppress(OSError):  # the process has exited, after reporting that it has no voice
            self._speaker.stdin.write(f"{text}\n".encode())

    def close(self) -> None:
        self._speaker.terminate()
        self._speaker.communicate()


def _speak() -> None:
    import pyttsx3

    try:
        engine = pyttsx3.init()
    except (OSError, RuntimeError):
        sys.exit("fsct: there is no voice, so cues are only shown; on Linux, install espeak-ng")
    for line in sys.stdin.buffer:
        engine.say(line.decode())
        engine.runAndWait()


if __name__ == "__main__":
    _speak()
