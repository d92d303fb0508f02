from export.command import export
from fsct import terminal

program = terminal.commands()
program.command()(export)
terminal.run(program)
