import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from referee.cli.common import DEFAULT_OUT, KeyFile, LogDir, Rules, RulesTime, open_folders, open_rules
from referee.match.terms import DEFAULT_CLOCK, Clock


def play(
    game: Annotated[str, typer.Argument(metavar="GAME", help="One of `referee games`.")],
    bots: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[BOT...]",
            help="The other players, as for match: random is weak, greedy medium and mcts strong. "
            "You have seat 1, or the seat where you write human.",
        ),
    ] = None,
    settings: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="A game option.")] = None,
    record: Annotated[bool, typer.Option("--record", help="Keep a signed record. There is no undo or hint.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help=f"Record in this folder. By default, {DEFAULT_OUT}.")
    ] = None,
    move_time: Annotated[
        float | None, typer.Option(metavar="S", min=0.001, max=86400, help="Seconds for a bot's decision (60).")
    ] = None,
    port: Annotated[int, typer.Option(metavar="N", min=0, max=65535, help="By default, any free port.")] = 0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
    rules: Rules = None,
    rules_time: RulesTime = None,
    key_file: KeyFile = None,
    log_dir: LogDir = None,
) -> int:
    """Play against bots in a browser."""
    from referee.cli.logs import configure_logs
    from referee.play.runner import stoppable_loop
    from referee.players.botlog import LogFolder, default_log_root
    from referee.players.launcher import Launcher
    from referee.players.limits import Allowances
    from referee.view.playing.host import Host
    from referee.view.playing.menu import Menu
    from referee.view.playing.server import serve
    from referee.view.server import listen
    from referee.wording import readable

    configure_logs(as_json=False, verbose=False)
    program = open_rules(rules, rules_time)
    clock = DEFAULT_CLOCK if move_time is None else Clock(move=round(move_time * 1e6))
    menu = Menu(bots or [], clock, program.tell if program else lambda bot: bot)
    wish = menu.first_wish(game, settings or [], recorded=record or out is not None)
    folder, logs = out or DEFAULT_OUT, LogFolder(log_dir or default_log_root())
    with (
        listen("127.0.0.1", port, "--port") as listener,
        stoppable_loop() as loop,
        closing(Launcher(loop, Allowances(), logs)) as launcher,
    ):
        host = Host(launcher, logs, menu, wish, lambda: open_folders(folder, key_file, log_dir)[0])
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        serve(loop, host, listener, {"out": readable(str(folder))}, lambda: _announce(url, opens=not no_browser))
    return 0


def _announce(url: str, *, opens: bool) -> None:
    import os
    import threading
    import webbrowser

    print(url, flush=True)
    print("Play at that address. Ctrl-C stops.", file=sys.stderr)
    # With no screen, the module would start a text browser in this terminal.
    if opens and (sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & os.environ.keys()):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
