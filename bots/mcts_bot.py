"""The built-in bot `mcts`."""

import gc

from bots.engine_kit import run_engine_bot
from bots.mcts import choose
from bots.pacing import Lookout

if __name__ == "__main__":
    # A full collection would otherwise walk every imported module, in the middle of some decision.
    gc.freeze()
    lookout = Lookout()
    run_engine_bot(lambda game, decision: choose(game, decision, lookout), name="mcts")
