"""The built-in bot `random`: every legal move is equally likely."""

from bots.engine_kit import run_engine_bot

if __name__ == "__main__":
    run_engine_bot(lambda game, decision: decision.rng.choice(game.legal_moves()), name="random")
