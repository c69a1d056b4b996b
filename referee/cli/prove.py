import sys
from pathlib import Path
from typing import Annotated

import typer

from referee.cli.verify import read_checkpoint_file
from referee.errors import RefereeError
from referee.wording import printable


def prove(
    out: Annotated[Path, typer.Argument(metavar="DIR", help="An output folder.")],
    game_id: Annotated[
        str | None, typer.Argument(metavar="GAME_ID", help="Print a receipt for this game: its id, or its record.")
    ] = None,
    since: Annotated[
        Path | None, typer.Option(metavar="F", help="Print the proof that the ledger extends this earlier checkpoint.")
    ] = None,
) -> int:
    """Prove that a game is in the ledger, or that the ledger has only grown. No key is needed."""
    from referee.records.checkpoint import BadProof
    from referee.records.entries import Folder
    from referee.records.proofs import prove_game, prove_growth

    folder = Folder(out)
    if (game_id is None) == (since is None):
        raise RefereeError("give either a GAME_ID or --since with a checkpoint file")
    if not folder.ledger.exists():
        raise RefereeError(f"{out} has no ledger: give the folder that was --out")
    try:
        if since is not None:
            print(prove_growth(folder, read_checkpoint_file(since, "--since")), end="")
        elif game_id is not None:
            print(prove_game(folder, Path(game_id).name.removesuffix(".rec")).token())
    except BadProof as error:
        print(printable(f"FAILED {out}: {error}"), file=sys.stderr)
        return 1
    return 0
