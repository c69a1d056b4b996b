import re

from tests.conformance.mining.steps import Rule, allows

HEADING = "a-turn"
GAMES = 10
FAVOURED = "-|melt|done"
TABLES = {
    "2-players": "players=2",
    "3-players": "players=3",
    "4-players": "players=4",
    "options": "players=3 suits=cas",
}
BAD_OPTIONS = ["suits=ss", "suits=sx", "players=3 suits=sm", "players=2 suits=smc"]
IMPOSSIBLE = [("tiles:-", "tiles:s0s0"), ("coins:6,6", "coins:7,6"), ("phase:deal", "phase:move")]
REACH = ["not-free", "only-free", "zero-distance", "off-axis", "wrong-distance"]
# In the order in which our engine checks them, so a move is known to keep the rules before its own code.
TRAVEL = ["no-snowman", "must-shrink", *REACH, "no-coin", "force-field"]
CODES = [
    *TRAVEL,
    "wrong-decision",
    "off-board",
    "no-such-tile",
    "tile-dealt",
    "no-such-seat",
    "own-snowman",
    "no-target",
]
CELLS = [f"{file}{rank}" for rank in "1234" for file in "abcd"]
AXES = {"s": (0, 1), "m": (1, 0), "c": (1, -1), "a": (1, 1)}


def possible_codes(move, code):
    if is_travel(move):
        return TRAVEL[TRAVEL.index(REACH[0] if code in REACH else code) :]
    return ["no-target", "no-snowman"] if code in ("own-snowman", "no-target") else []


def is_travel(move):
    return move[:1].isdigit()


def tile(step, cell):
    return re.findall("..", step.fields["tiles"].replace("/", ""))[CELLS.index(cell)]


def snowmen(step, seat):
    return [snowman for snowman in step.of("snowmen", seat).split(".") if snowman != "-"]


def rivals_on(step, cell):
    return [(seat, man) for seat in step.seats if seat != step.mover for man in snowmen(step, seat) if man[1:] == cell]


def attempts(step):
    yield from ["pay", "done", "tile:s3", "first:5", "shrink:3e1", *(f"field:{cell}" for cell in CELLS)]
    yield from (f"tile:{suit}{value}" for suit in "smca" for value in "0125")
    yield from (f"melt:{seat}.{size}" for seat in step.seats for size in "123")
    if step.phase == "move":
        for snowman in [*snowmen(step, step.mover), "3a1"]:
            yield from (f"{snowman}{sign}{cell}" for sign in "-+" for cell in CELLS)


def travel(sign, *, own=None, suit=None, value=None, distance=None):
    """A travel that starts on such a tile, and ends that far along its axis."""

    def condition(s, m):
        if not is_travel(m) or m[3] != sign:
            return False
        start = tile(s, m[1:3])
        (dx, dy), (y, x) = AXES[start[0]], divmod(CELLS.index(m[1:3]), 4)
        ends = [CELLS[(y + n * dy) % 4 * 4 + (x + n * dx) % 4] for n in (distance or 0, -(distance or 0))]
        return (
            own in (None, start[0] == s.option("suits")[int(s.mover) - 1])
            and suit in (None, start[0])
            and value in (None, int(start[1]))
            and (distance is None or m[4:] in ends)
        )

    return condition


def turns(s):
    """The mover's earlier turns, latest first: `hit`, `miss`, `shrink` or `forced`."""
    return [
        ("hit" if t.phase == "attack" else "miss")
        if is_travel(t.move)
        else ("forced" if t.before.of("clocks", t.seat) == "3" else "shrink")
        for t in s.history()
        if t.seat == s.mover and t.before.phase == "move"
    ]


def after_turns(*kinds):
    return lambda s: MOVE(s) and turns(s)[: len(kinds)] == list(reversed(kinds))


def broke_by(spends):
    """The seat has just spent its last coin so, and is offered no field."""
    return lambda s: spends(s.move) and s.of("coins", s.seat) == "0" and MOVE(s)


def in_phase(phase):
    return lambda s: s.phase == phase


def axis_rule(name, suit, words):
    return Rule(f"axis-{name}", DEAL, words, allows(travel("-", suit=suit, value=1, distance=1)))


MOVE, ATTACK, ANSWER, FIELD = map(in_phase, ["move", "attack", "answer", "field"])
DEAL, GO, HIT = "the-board-and-the-deal", "1-travel-or-shrink", "2-attack"
HELD, SHIELD, END = "3-the-answer-to-a-hold-up", "4-force-field", "score-and-places"
# fmt: off
RULES = [
    Rule("sixteen-tiles", DEAL, "Each suit has tiles worth 0, 1, 2 and 5.", code="no-such-tile", setup="players=2"),
    Rule("tile-dealt-once", DEAL, "Chance lays each tile once.", in_phase("deal"), "tile-dealt"),
    Rule("snowman-arrives", DEAL, "A tile of a seat's suit brings a snowman of size 3. Nobody is out in the deal.",
         lambda s: s.phase == "deal" and sorted(s.game.scores()) == [0, 3]),
    Rule("suits", "options", "The suits option gives each seat its suit.",
         lambda s: s.option("suits") == "ca" and s.game.scores() == [3, 0]),
    Rule("first-is-drawn", DEAL, "After the deal, chance names the first seat.", in_phase("first"), "no-such-seat"),
    Rule("first-moves", DEAL, "The seat that chance names has the first turn.", lambda s: s.move == "first:2"),
    axis_rule("suns", "s", "Suns run north-south."),
    axis_rule("moons", "m", "Moons run east-west."),
    axis_rule("crowns", "c", "Crowns run northwest-southeast."),
    axis_rule("arms", "a", "Ruling: Arms run northeast-southwest."),
    Rule("board-wraps", DEAL, "Opposite edges join.", allows(lambda s, m: m[1:] in ("d4+a1", "a1+d4"))),
    Rule("off-board", DEAL, "The cells are a1 to d4.", MOVE, "off-board"),
    Rule("own-snowman-travels", GO, "A seat moves only a snowman that it has.", MOVE, "no-snowman"),
    Rule("keep-to-the-axis", GO, "A travel of more than a step keeps to the tile's axis.", MOVE, "off-axis"),
    Rule("own-suit-adjusts-free", GO, "On its own suit, a seat may go one more or less, free.",
         allows(travel("-", own=True, value=1, distance=2))),
    Rule("other-suit-adjusts-for-a-coin", GO, "On another suit, one more or less costs a coin.",
         MOVE, "not-free", travel("-", own=False, value=1, distance=2)),
    Rule("adjustments-do-not-add", GO, "Ruling: on its own suit, a coin does not stretch the adjustment to 2.",
         MOVE, "wrong-distance", travel("+", own=True, value=0, distance=2)),
    Rule("no-coin-for-a-free-move", GO, "A move that only the tile gives has no paid form.", MOVE, "only-free"),
    Rule("zero-is-no-move", GO, "A distance of 0 is not a move.", MOVE, "zero-distance", travel("-", value=0)),
    Rule("full-circle", GO, "A distance of 4 goes all the way round.", allows(lambda s, m: m[1:3] == m[4:])),
    Rule("full-circle-attacks", GO, "A distance of 4 counts as a landing, and attacks whoever is there.",
         lambda s: ATTACK(s) and s.move[1:3] == s.move[4:], lead_in=1),
    Rule("paid-step", GO, "Ruling: a coin buys one step in any direction, from any tile.",
         allows(travel("+", own=False, value=0))),
    Rule("free-and-paid-differ", GO, "Ruling: a free and a paid way to one tile are two moves.",
         allows(lambda s, m: "+" in m and m.replace("+", "-") in s.legal)),
    Rule("paid-travel-costs", GO, "A paid travel costs one of the seat's six coins.", broke_by(lambda m: "+" in m)),
    Rule("no-coin-no-step", GO, "A seat without a coin has no paid travel.", MOVE, "no-coin"),
    Rule("shrink", GO, "A shrink takes one size off, and may be followed by a field.",
         lambda s: s.move.startswith("shrink") and FIELD(s)),
    Rule("size-1-goes", HIT, "A snowman of size 1 that shrinks or melts leaves the board.",
         lambda s: MOVE(s) and len(snowmen(s, s.mover)) == 3),
    Rule("must-attack", HIT, "A seat that lands on another seat's snowman has to attack.",
         ATTACK, "wrong-decision", lambda s, m: m == "done"),
    Rule("attack-one-of-several", HIT, "The attacker picks one of the snowmen on the tile.",
         lambda s: ATTACK(s) and len(s.legal) > 2),
    Rule("alike-snowmen", "moves", "Snowmen of one seat, size and cell share their moves, which are listed once.",
         lambda s: ATTACK(s) and len(set(rivals_on(s, s.move[4:]))) < len(rivals_on(s, s.move[4:]))),
    Rule("attack-on-the-tile", HIT, "Only a snowman on the tile just reached is attacked.", ATTACK, "no-target"),
    Rule("attack-not-own", HIT, "A seat does not attack itself.", ATTACK, "own-snowman"),
    Rule("own-tile-is-no-attack", HIT, "Landing on the seat's own snowman starts no attack.",
         lambda s: is_travel(s.move) and FIELD(s) and sum(m[1:] == s.move[4:] for m in snowmen(s, s.seat)) > 1),
    Rule("melt", HIT, "A melt takes one size off.", lambda s: s.move.startswith("melt")),
    Rule("owner-answers", HELD, "A hold-up is answered by the snowman's owner, out of turn.",
         lambda s: ANSWER(s) and s.game.players > 2),
    Rule("refusal-melts", HELD, "A snowman whose owner refuses is melted.", lambda s: s.move == "refuse"),
    Rule("pay-gives-a-coin", HELD, "The coin that is paid goes to the attacker, whose turn goes on.",
         lambda s: s.move == "pay" and FIELD(s) and s.of("coins", s.mover) == "1"),
    Rule("coinless-owner-is-asked", HELD, "An owner with no coin is asked all the same, and can only refuse.",
         lambda s: ANSWER(s) and any(t.move == "pay" and t.seat == s.mover for t in s.history()), "no-coin"),
    Rule("answer-keeps-the-field", HELD, "An answer is not a turn: the owner's field stays.",
         lambda s: MOVE(s) and any(
             t.before.phase == "answer" and s.of("fields", t.seat) == t.of("fields", t.seat) != "-"
             for t in (s, s.before) if t.before), "force-field"),
    Rule("field-needs-a-snowman", SHIELD, "A field goes over a snowman of its owner.", FIELD, "no-snowman"),
    Rule("field-costs", SHIELD, "A field costs a coin, which is not refunded.",
         lambda s: MOVE(s) and s.of("coins", s.mover) == "0" and s.of("clocks", s.mover) != "3"
         and any(t.move.startswith("field") and t.seat == s.mover for t in s.history())),
    Rule("field-bars-landing", GO, "No travel ends under another seat's field.", MOVE, "force-field"),
    Rule("field-bars-the-circle", GO, "Ruling: a snowman that starts under a field cannot land there again.",
         MOVE, "force-field", lambda s, m: m[1:3] == m[4:]),
    Rule("pass-over-a-field", GO, "A travel may pass over a field.",
         allows(lambda s, m: is_travel(m) and m[1] == m[4] and m[2] + m[5] in ("13", "31")
                and f"{m[1]}2" in s.items("fields"))),
    Rule("field-goes", "a-turn", "A field disappears when its owner's next turn starts.",
         lambda s: s.move == "done" and MOVE(s) and s.game.players == 2 and any(
             t.move.startswith("field") and t.seat == s.seat
             and any(is_travel(m) and m[4:] == t.move[6:] for m in s.legal) for t in s.history())),
    Rule("field-again", SHIELD, "Ruling: the same tile may get a field turn after turn.",
         lambda s: FIELD(s) and next(
             (t.move for t in s.history() if t.seat == s.mover and t.before.phase == "field"), "done") in s.legal[1:]),
    Rule("field-over-rivals", SHIELD, "Ruling: other seats' snowmen on a tile are no obstacle to a field.",
         allows(lambda s, m: m.startswith("field") and rivals_on(s, m[6:]))),
    Rule("two-fields", SHIELD, "Ruling: another seat's field on a tile is no obstacle to a field.",
         allows(lambda s, m: m.startswith("field") and m[6:] in s.items("fields"))),
    Rule("clock-allows-three", "the-clock", "After two turns without a hit, a seat may still travel.",
         lambda s: MOVE(s) and turns(s) == ["miss", "miss"]),
    Rule("clock-forces-a-shrink", "the-clock", "After three turns without a hit, a seat must shrink.",
         after_turns("miss", "miss", "miss"), "must-shrink"),
    Rule("clock-counts-a-shrink", "the-clock", "A shrink by choice counts as a turn without a hit.",
         lambda s: MOVE(s) and s.of("clocks", s.mover) == "3" and "shrink" in turns(s)[:2], "must-shrink"),
    Rule("hit-resets-the-clock", "the-clock", "Landing on another seat's snowman returns the count to 0.",
         after_turns("miss", "hit", "miss", "miss")),
    Rule("forced-shrink-resets-the-clock", "the-clock", "The forced shrink returns the count to 0.",
         after_turns("forced", "miss", "miss")),
    Rule("out-is-skipped", END, "A seat without a snowman is out, and takes no more turns.",
         lambda s: MOVE(s) and str((int(s.mover) - 2) % s.game.players + 1) in s.items("out")),
    Rule("no-field-when-out", SHIELD, "A seat that shrinks its last snowman away is offered no field.",
         lambda s: MOVE(s) and s.seat in s.items("out") and s.of("coins", s.seat) != "0" and "shrink" in s.move),
    Rule("last-seat-wins-at-once", END, "When one seat remains it wins, and the rest of the turn is not played.",
         lambda s: s.over and s.move.startswith("melt") and s.of("coins", s.seat) != "0", "game-over"),
    Rule("places-by-score", END, "Ruling: seats that are in are placed by the total size of their snowmen.",
         lambda s: MOVE(s) and s.game.players > 2 and len(set(s.game.scores())) > 2),
    Rule("later-out-is-better", END, "Ruling: the first seat to go out is placed last.",
         lambda s: len(s.items("out")) > 1),
]
# fmt: on
