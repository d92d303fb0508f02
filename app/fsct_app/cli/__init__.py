"""The `fsct` command.

These modules import what is slow to load, such as numpy, inside the commands that use it, so that
`fsct --help` is quick.
"""

from fsct_app.cli import (
    classify,
    devices,
    doctor,
    export,
    poses,
    practise,
    research,
    routines,
    teach,
    terminal,
)

program = terminal.commands("Show it a pose once, and it recognises it live.")
program.command("app")(practise.web)
program.command("live")(practise.live)
program.command("teach")(teach.teach)
program.command("classify")(classify.classify)
program.command("history")(practise.history)
program.command("train")(research.train)
program.command("eval")(research.evaluate)
program.command("export")(export.export)
program.command("verify")(devices.verify)
program.command("bench")(devices.bench)
program.command("doctor")(doctor.doctor)
program.add_typer(poses.program, name="poses")
program.add_typer(routines.program, name="routines")


def main() -> None:
    terminal.run(program)
