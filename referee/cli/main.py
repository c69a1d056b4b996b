"""The entry point: it finds the command, and turns every refusal into one line and an exit status."""

import os
import sys
from importlib import import_module
from typing import Annotated, NoReturn

import typer

from referee import __version__
from referee.errors import RefereeError
from referee.wording import printable, shorten, unknown

_COMMANDS = (
    "match",
    "tournament",
    "serve",
    "connect",
    "watch",
    "entrants",
    "standings",
    "verify",
    "prove",
    "show",
    "view",
    "games",
    "rules",
    "key",
)


def _root(version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False) -> None:
    """A referee for bot competitions. `referee games` lists the games; try `referee match GAME greedy random`."""
    if version:
        print(f"ice-referee {__version__}")
        raise typer.Exit


def _app(first: str) -> typer.Typer:
    """The application, with just the one command if the first argument names it."""
    app = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    app.callback(invoke_without_command=True)(_root)
    places = {name: (f"referee.cli.{name}", name) for name in _COMMANDS}
    if first not in places:
        from importlib.metadata import entry_points

        places |= {point.name: (point.module, point.attr) for point in entry_points(group="ice_referee.commands")}
    if not (first in places or first.startswith("-")):
        raise RefereeError(unknown("command", first, places))
    for name in [first] if first in places else places:
        module, attribute = places[name]
        command = getattr(import_module(module), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _refuse(message: str) -> NoReturn:
    print(f"referee: {printable(shorten(message, 2000))}", file=sys.stderr)
    sys.exit(2)


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] or ["--help"]
    try:
        status = _app(arguments[0])(arguments, prog_name="referee", standalone_mode=False)
        sys.stdout.flush()
    except typer.TyperException as error:
        _refuse(error.format_message())
    except RefereeError as error:
        _refuse(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        from referee.games import GameError

        if isinstance(error, GameError | OSError):
            _refuse(str(error))
        if os.environ.get("REFEREE_DEBUG"):
            raise
        import traceback

        place = traceback.extract_tb(error.__traceback__)[-1]
        _refuse(f"internal error at {place.filename}:{place.lineno}: {error!r}. REFEREE_DEBUG=1 shows the traceback")
    sys.exit(status or 0)
