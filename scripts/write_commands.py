"""Write ``docs/commands.md`` from the commands' own help. A test fails when the page is stale."""

from collections.abc import Iterator
from pathlib import Path

import click

from lidgraph.cli.main import cli

PAGE = Path(__file__).resolve().parents[1] / "docs" / "commands.md"


def sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    context = click.Context(command, parent, name, terminal_width=110)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for child_name, child in command.commands.items():
            yield from sections(child, child_name, context)


def page() -> str:
    return "\n".join(
        [
            "# Commands\n\n`python scripts/write_commands.py` writes this page from `--help`.\n",
            *sections(cli, "lidgraph", None),
        ]
    )


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
