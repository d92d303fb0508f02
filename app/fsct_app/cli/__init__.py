"""The `fsct` command. Only the subcommand that runs is imported."""

import sys
from pkgutil import resolve_name

import typer

from fsct_app.cli import terminal

_COMMANDS = {
    "app": ("fsct_app.cli.practise:web", "Open the yoga coach in the browser."),
    "live": ("fsct_app.cli.practise:live", "Coach in a desktop window."),
    "teach": ("fsct_app.cli.teach:teach", "Teach poses from a folder."),
    "classify": (
        "fsct_app.cli.classify:classify",
        "Name the pose in each photo, and the poses in each video with their times.",
    ),
    "history": ("fsct_app.cli.practise:history", "Minutes practised each day."),
    "train": (
        "fsct_app.cli.research:train",
        "Train a few-shot model. With no settings, the pictures decide the backbone.",
    ),
    "eval": (
        "fsct_app.cli.research:evaluate",
        "Measure accuracy over episodes, with its 95 % interval.",
    ),
    "export": (
        "fsct_app.cli.export:export",
        "Take a model and your poses to a device, and check that the answers are torch's.",
    ),
    "verify": (
        "fsct_app.cli.devices:verify",
        "Replay an export's drawn inputs on a device, and compare the answers with torch's.",
    ),
    "bench": (
        "fsct_app.cli.devices:bench",
        "Time a live frame in every precision and on every device. Labels are set beside row 1's.",
    ),
    "doctor": ("fsct_app.cli.devices:doctor", "Report providers, cameras and clashing wheels."),
    "poses": ("fsct_app.cli.poses:program", "List, add, rename, delete, back up and merge poses."),
    "routines": ("fsct_app.cli.routines:program", "List, export, import and delete routines."),
}


def program_for(words: list[str]) -> typer.Typer:
    program = terminal.commands("Show it a pose once, and it recognises it live.")
    chosen = next((word for word in words if word in _COMMANDS), None)
    for name, (home, summary) in _COMMANDS.items():
        command = resolve_name(home) if name == chosen else lambda: None  # the rest are only listed
        if isinstance(command, typer.Typer):
            program.add_typer(command, name=name, help=summary)
        else:
            program.command(name, help=summary)(command)
    return program


def main() -> None:
    terminal.run(program_for(sys.argv[1:]))
