"""The built-in bot `greedy`."""

from bots.engine_kit import run_engine_bot
from bots.greedy import choose

if __name__ == "__main__":
    run_engine_bot(lambda game, decision: choose(game, decision.rng), name="greedy")
