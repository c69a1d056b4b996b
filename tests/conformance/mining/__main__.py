import gzip
import json
import re
import sys
from importlib import import_module
from itertools import islice
from random import Random

from conformance import catalogue
from conformance.comparison import observe
from conformance.lines import Ply, play_on, read_line, shrink
from referee.games import new_game
from referee.games.game import seat_name
from tests.conformance.mining.general import general_cases
from tests.conformance.mining.steps import Step
from tests.support import ROOT

SEEDED_GAMES = 25
TRIES = 3
SHRINK_BUDGET = 60_000
ANY_FORM = ("off-board", "no-such", "wrong-decision")
"""Moves that another engine may fairly call unreadable."""


def sources(name, module):
    with gzip.open(ROOT / f"tests/games/vectors/{name}.jsonl.gz") as file:
        for vector in map(json.loads, file):
            yield vector["game"], [Ply(str(step["to_move"]), step["play"]) for step in vector["steps"]]
    for options in module.TABLES.values():
        for number in range(SEEDED_GAMES):
            yield f"{name} {options}", play_on(new_game(f"{name} {options}"), Random(f"{options} {number}"), 250)
            yield f"{name} {options}", biased_line(new_game(f"{name} {options}"), module.FAVOURED, Random(number))


def biased_line(game, favoured, rng):
    line = []
    while game.to_move is not None and len(line) < 250:
        moves = [move for move in game.legal_moves() if re.search(favoured, move) and rng.random() < 0.9]
        line.append(Ply(seat_name(game.to_move), game.play(rng.choice(moves or game.legal_moves()))))
    return line


def refused_move(rule, module, step, known=None):
    """The move that shows the rule here: "" if it needs none, and None if the rule does not show."""
    if not (rule.setup or step.before) or not rule.shown_by(step):
        return None
    if not rule.code:
        return ""
    moves = [known] if known else module.attempts(step)
    return next((move for move in moves if step.code(move) == rule.code and rule.witness(step, move)), None)


def mine(rule, module, pool):
    found = []
    hits = ((setup, step, refused_move(rule, module, step)) for setup, step in pool())
    for setup, step, move in islice((hit for hit in hits if hit[2] is not None), TRIES):

        def holds(line, setup=setup, move=move):
            return refused_move(rule, module, Step.at_end(setup, line), move) is not None

        found.append((setup, shrink(setup, step.line(), holds, SHRINK_BUDGET), move))
    return min(found, key=lambda hit: len(hit[1]), default=None)


def write_case(name, module, rule, setup, line, move):
    step = Step.at_end(setup, line)
    case = {"name": f"rules/{name}/{rule.name}", "cites": f"games/{name}.md#{rule.heading}", "rule": rule.text}
    case |= {"check": "position", "setup": setup, "moves": list(map(str, line)), "expect": observe(step.game)}
    if rule.lead_in:
        case["lead_in"] = rule.lead_in
    if move:
        refusal = {"play": f"{'1' if step.over else step.mover} {move}"}
        if not rule.code.startswith(ANY_FORM):
            codes = [*module.CODES, "not-your-turn"] if step.over else module.possible_codes(move, rule.code)
            refusal["codes"] = list(dict.fromkeys([rule.code, *codes]))
        case["refused"] = [refusal]
    return case


def main(name):
    module = import_module(f"tests.conformance.mining.{name.replace('-', '_')}")
    path = ROOT / f"conformance/cases/{name}.json"
    stored = {case.name: case.data for case in catalogue.load(name)} if path.exists() else {}
    steps = []

    def pool():
        if not steps:
            steps.extend((s, step) for s, line in sources(name, module) for step in Step.at_end(s, line).history())
            steps.sort(key=lambda item: item[1].depth)
        return steps

    cases = []
    for rule in module.RULES:
        old = stored.get(f"rules/{name}/{rule.name}", {"setup": f"{name} {rule.setup}", "moves": []})
        setup, line = (f"{name} {rule.setup}", []) if rule.setup else (old["setup"], read_line(old["moves"]))
        move = refused_move(rule, module, Step.at_end(setup, line)) if rule.setup or line else None
        hit = mine(rule, module, pool) if move is None else (setup, line, move)
        print(rule.name, f"{len(hit[1])} moves" if hit else "NOT FOUND", flush=True)
        if hit:
            cases.append(write_case(name, module, rule, *hit))
    cases += general_cases(name, module, cases)
    rows = ",\n".join(map(json.dumps, cases))
    path.write_text(f'{{"format": {catalogue.FORMAT}, "cases": [\n{rows}\n]}}\n')


if __name__ == "__main__":
    for game in sys.argv[1:] or catalogue.GAMES:
        main(game)
