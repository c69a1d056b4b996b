"""Writes the games' files in conformance/cases: `python -m tests.conformance.mining [GAME...]`.

Each game's module says, for each rule, how to recognise a position that shows it. The miner looks for such positions in
the vectors and in seeded play, and shrinks the way there. A case whose stored moves still show its rule keeps them.
"""
