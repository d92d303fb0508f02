"""`python -m export` is another name for `fsct export`."""

import sys
from pathlib import Path

# In a checkout, run the checkout's code, whether or not fsct is installed.
if (Path(__file__).parent / "fsct_export").is_dir():
    sys.path[:0] = [str(Path(__file__).parents[1] / root) for root in ("app", "core", "export")]

from fsct_app.cli import terminal
from fsct_app.cli.export import export

program = terminal.commands()
program.command()(export)
terminal.run(program)
