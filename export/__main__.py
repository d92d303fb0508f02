"""`python -m export` is another name for `fsct export`."""

from fsct_app.cli import terminal
from fsct_app.cli.export import export

program = terminal.commands()
program.command()(export)
terminal.run(program)
