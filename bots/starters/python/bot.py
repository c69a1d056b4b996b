"""A bot for ice-referee. It speaks on stdin and stdout, or ZeroMQ if it is given an endpoint as an argument."""

from bots import Decision, run_engine_bot
from referee.games import Game


def choose(game: Game, decision: Decision) -> str:
    # YOUR IDEA GOES HERE. Return one of game.legal_moves(), or "resign".
    # To look ahead: after = game.copy(); after.play(move); after.evaluate(game.to_move)
    # To keep to the clock, stop once decision.elapsed() reaches decision.budget.
    return decision.rng.choice(game.legal_moves())


if __name__ == "__main__":
    run_engine_bot(choose, name="my-bot")
