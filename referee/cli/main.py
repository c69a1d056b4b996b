"""The entry point: it runs the command, and turns every refusal into one line and an exit status."""

import gc
import os
import sys
from typing import NoReturn

from referee.errors import RefereeError
from referee.wording import printable, shorten


def _run(arguments: list[str]) -> int | None:
    if arguments == ["rules"]:  # Programs start it again and again, and loading typer would double their wait.
        from referee.cli.rules import rules

        rules()
        return 0
    from referee.cli.app import run

    return run(arguments)


def _refuse(message: str) -> NoReturn:
    print(f"referee: {printable(shorten(message, 2000))}", file=sys.stderr)
    sys.exit(2)


def _leave_closed_pipe() -> NoReturn:
    """Our reader has gone, as `head` does. A shell gives this status to a program that SIGPIPE has ended."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.exit(141)


def main() -> NoReturn:
    # At the usual 700, the collector walks the imports and each game in play, and finds nothing. The two low numbers
    # keep full collections about as frequent as usual, so that a daemon's memory stays level.
    gc.set_threshold(20_000, 1, 1)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    arguments = sys.argv[1:] or ["--help"]
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except RefereeError as error:
        _refuse(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        _leave_closed_pipe()
    except SystemExit as leaving:
        if isinstance(leaving.__context__, BrokenPipeError):  # typer's own answer to it is status 1.
            _leave_closed_pipe()
        raise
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
