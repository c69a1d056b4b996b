from functools import lru_cache

from tests.conformance.mining.steps import Rule, allows

HEADING = "rules"
GAMES = 6
FAVOURED = "@|flip|roll"
TABLES = {
    "2-players": "players=2",
    "3-players": "players=3",
    "4-players": "players=4",
    "options": "players=4 bump=pinwheel starts=a1,g4,d7,j10",
}
BAD_OPTIONS = ["bump=straight", "starts=b2", "starts=b2,b2", "starts=b2,e5", "starts=b2,k1"]
IMPOSSIBLE = [("xx.xx", "xxxxx"), ("hands:6,6", "hands:7,6"), ("coins:-,-", "coins:e5,-")]
# In the order in which our engine checks them, so a move is known to keep the rules before its own code.
CHECKS = {
    "@": "hand-empty water not-a-space not-a-start occupied",
    "flip:": "water not-a-tile face-up landlocked",
    "sink:": "water not-a-tile face-down wrong-value",
    "keep:": "water not-a-tile not-largest not-first-tile",
    "tile:": "no-such-face face-seen",
    "die:": "no-such-number",
    "": "water not-a-space no-coin not-your-coin not-adjacent occupied",
}
CODES = list(dict.fromkeys(["wrong-decision", "off-board", *" ".join(CHECKS.values()).split()]))
SQUARES = [f"{file}{rank}" for rank in range(1, 11) for file in "abcdefghij"]
PUSHES = {
    "diagonal": {(0, 0): (-1, -1), (0, 1): (-1, 1), (1, 1): (1, 1), (1, 0): (1, -1)},
    "pinwheel": {(0, 0): (-1, 0), (0, 1): (0, 1), (1, 1): (1, 0), (1, 0): (0, -1)},
}


def possible_codes(move, code):
    codes = next(codes for start, codes in CHECKS.items() if move.startswith(start)).split()
    return codes[codes.index(code) :]


def xy(square):
    return ord(square[0]) - ord("a"), int(square[1:]) - 1


def tile_of(x, y):
    return f"{chr(ord('a') + x - x % 2)}{y - y % 2 + 1}"


@lru_cache(maxsize=64)
def tiles(step):
    """Each tile's mark in the position."""
    marks = {}
    for y, row in enumerate(reversed(step.fields["tiles"].split("/"))):
        for x in range(5):
            length = 2 if row[0] in "smca" else 1
            marks[tile_of(2 * x, 2 * y)], row = row[:length], row[length:]
    return {tile: mark for tile, mark in marks.items() if mark != "."}


def is_face_up(step, tile):
    return len(tiles(step).get(tile, "")) == 2


def coins(step):
    return {space: seat for seat in step.seats for space in step.of("coins", seat).split("+") if space != "-"}


def attempts(step):
    yield from ["roll", "@k1", "die:6", "tile:s6", *(f"tile:{suit}{value}" for suit in "smca" for value in range(6))]
    yield from (f"{action}{square}" for action in ("@", "flip:", "sink:", "keep:") for square in SQUARES)
    yield from (f"{origin}-{square}" for origin in [*coins(step), "a1"] for square in SQUARES)


def pushes(step):
    """For each coin on the tile that was just flipped: its corner, and the spaces on its line."""
    if not step.move.startswith("flip:"):
        return
    before = step.before
    for square in coins(before):
        x, y = xy(square)
        if tile_of(x, y) == step.move[5:]:
            corner, stops = (x % 2, y % 2), []
            dx, dy = PUSHES[step.option("bump")][corner]
            while min(x := x + dx, y := y + dy) >= 0 and tile_of(x, y) in tiles(before):
                stops.append(tile_of(x, y) if is_face_up(before, tile_of(x, y)) else f"{chr(ord('a') + x)}{y + 1}")
            yield square, corner, stops


def bumped(condition):
    """The flip two moves ago met `condition(position before, square, corner, stops)`."""
    return lambda s: s.move.startswith("tile:") and any(condition(s, s.before.before, *p) for p in pushes(s.before))


def bump_rule(pattern, corner, words):
    def condition(s, before, square, at, stops):
        return (s.option("bump"), at, coins(before)[square]) == (pattern, corner, s.mover) and stops

    name = f"bump-{pattern}-{words.split()[0]}"
    return Rule(name, "bumps", f"Ruling: {pattern} sends a coin on the {words}.", bumped(condition), lead_in=1)


def chain(s, before, _square, _corner, stops):
    return len(set(stops)) > 1 and coins(before).get(stops[0]) == s.mover


def sank(s):
    return s.move.startswith("sink:") and len(tiles(s.before)) - len(tiles(s))


def groups(s, corners=False):
    left, sizes = {xy(tile) for tile in tiles(s)}, []
    while left:
        group = [left.pop()]
        for x, y in group:
            near = {(a, b) for a, b in left if (max if corners else sum)((abs(a - x), abs(b - y))) == 2}
            left -= near
            group += near
        sizes.append(len(group))
    return sorted(sizes)


def in_phase(phase):
    return lambda s: s.phase.startswith(phase)


def still_in(s):
    return [seat for seat in s.seats if not s.game.is_out(int(seat))]


def corner_apart(m):
    return "-" in m and all(abs(a - b) == 1 for a, b in zip(*map(xy, m.split("-")), strict=True))


ACTION, SINK, KEEP = in_phase("action"), in_phase("sink"), in_phase("keep")
# fmt: off
RULES = [
    Rule("default-starts", "options", "Ruling: the start squares are b2, i2, b9 and i9.",
         code="not-a-start", setup="players=2"),
    Rule("custom-starts", "options", "The starts option gives other start squares.", setup="starts=j10,a1,d4"),
    Rule("start-is-vacant", "turns", "A first coin goes on a vacant start square.", in_phase("start"), "occupied"),
    Rule("first-turn-plays", "turns", "A seat's first turn can only play a coin.",
         code="wrong-decision", witness=lambda s, m: m == "roll", setup="players=3"),
    Rule("off-board", "the-ice", "The squares run from a1 to j10.", ACTION, "off-board"),
    Rule("centre-is-water", "the-ice", "The middle of the grid has no tile.", ACTION, "water"),
    Rule("one-coin-a-space", "the-ice", "Ruling: each square of a face-down tile is a space for one coin.",
         ACTION, "occupied"),
    Rule("six-coins", "turns", "A seat has six coins.", ACTION, "hand-empty"),
    Rule("move-needs-a-coin", "turns", "A move starts on a coin.", ACTION, "no-coin"),
    Rule("move-own-coin", "turns", "A seat moves only its own coins.", ACTION, "not-your-coin"),
    Rule("corner-is-not-adjacent", "the-ice", "Spaces that meet only at a corner are not adjacent.",
         ACTION, "not-adjacent", lambda s, m: corner_apart(m)),
    Rule("move-to-vacant", "turns", "A coin moves only to a vacant space.", ACTION, "occupied", lambda s, m: "-" in m),
    Rule("move-not-into-water", "turns", "A coin cannot move into water.", ACTION, "water",
         lambda s, m: "-" in m and sum(abs(a - b) for a, b in zip(*map(xy, m.split("-")), strict=True)) == 1),
    Rule("face-up-is-one-space", "the-ice", "Ruling: a face-up tile is one space, with the tile's name.",
         ACTION, "not-a-space"),
    Rule("face-up-has-eight-neighbours", "the-ice", "Ruling: a face-up tile adjoins every space along its sides.",
         lambda s: ACTION(s) and any(sum(m.startswith(f"{c}-") for m in s.legal) > 5 for c in coins(s))),
    Rule("move-onto-face-up", "the-ice", "A coin moves onto a face-up tile by the tile's name.",
         allows(lambda s, m: corner_apart(m) and is_face_up(s, m.split("-")[1]))),
    Rule("flip-needs-water", "turns", "Only a tile with water along a side is flipped.", ACTION, "landlocked"),
    Rule("flip-by-the-hole", "turns", "Ruling: for a flip, the hole in the middle is water.",
         lambda s: s.move in ("flip:e3", "flip:c5", "flip:g5", "flip:e7") and len(tiles(s)) == 24, lead_in=1),
    Rule("flip-by-a-sunk-tile", "turns", "A tile that has sunk leaves water, beside which a tile can be flipped.",
         allows(lambda s, m: m in ("flip:c3", "flip:g3", "flip:c7", "flip:g7"))),
    Rule("flip-names-the-tile", "moves", "A tile goes by its south-west square.", ACTION, "not-a-tile"),
    Rule("flip-once", "turns", "A face-up tile is not flipped again.", ACTION, "face-up"),
    Rule("faces", "the-ice", "A face is a suit and a value from 0 to 5.", in_phase("face"), "no-such-face"),
    Rule("face-is-unseen", "turns", "Chance picks a face that nobody has seen.", in_phase("face"), "face-seen"),
    Rule("sunk-face-stays-seen", "turns", "The face of a tile that has sunk does not come up again.",
         lambda s: s.phase == "face" and s.items("sunk"), "face-seen", lambda s, m: m[5:] in s.items("sunk")),
    Rule("unseen-face-can-come", "turns", "A tile that leaves face down takes no face with it.",
         lambda s: s.phase == "face" and len(tiles(s)) + len(s.items("sunk")) < 24),
    Rule("face-after-deciding-bump", "turns", "Chance picks the face even when the bump has decided the game.",
         lambda s: s.phase == "face" and sum(score > 0 for score in s.game.scores()) < 2),
    Rule("die", "turns", "The die shows 0 to 5.", in_phase("die"), "no-such-number"),
    Rule("roll-misses", "turns", "If no face-up tile shows the number, the turn ends.",
         lambda s: s.move.startswith("die") and ACTION(s) and any(is_face_up(s, tile) for tile in tiles(s))),
    Rule("must-sink", "turns", "If tiles show the number, the roller must sink one of its choice.",
         lambda s: SINK(s) and len(s.legal) > 1, "wrong-decision", lambda s, m: m == "roll"),
    Rule("sink-the-number", "turns", "Only a tile that shows the number is sunk.", SINK, "wrong-value"),
    Rule("sink-face-up", "turns", "A face-down tile is not sunk.", SINK, "face-down"),
    Rule("sink-takes-the-coin", "turns", "A tile sinks with its coin.",
         lambda s: sank(s) == 1 and s.move[5:] in coins(s.before)),
    Rule("stranded-tiles-go", "stranded-tiles", "Ruling: all groups but the largest go, with their coins.",
         lambda s: sank(s) > 1 and s.move[5:] not in coins(s.before) and len(coins(s)) < len(coins(s.before))),
    Rule("tie-is-chosen", "stranded-tiles", "Ruling: among groups with the most tiles, the roller chooses.", KEEP),
    Rule("corners-do-not-join", "stranded-tiles", "Ruling: tiles form groups through their sides, not corners.",
         lambda s: KEEP(s) and len(groups(s, corners=True)) == 1),
    Rule("keep-a-largest", "stranded-tiles", "Ruling: small groups stay until the roller has chosen a largest.",
         KEEP, "not-largest"),
    Rule("keep-first-tile", "moves", "A group goes by its first tile.", KEEP, "not-first-tile"),
    Rule("keep", "stranded-tiles", "The group that the roller names stays.",
         lambda s: s.move.startswith("keep") and s.move != s.before.legal[0] and not s.over),
    bump_rule("diagonal", (0, 0), "south-west corner south-west"),
    bump_rule("diagonal", (0, 1), "north-west corner north-west"),
    bump_rule("diagonal", (1, 1), "north-east corner north-east"),
    bump_rule("diagonal", (1, 0), "south-east corner south-east"),
    bump_rule("pinwheel", (0, 0), "south-west corner west"),
    bump_rule("pinwheel", (0, 1), "north-west corner north"),
    bump_rule("pinwheel", (1, 1), "north-east corner east"),
    bump_rule("pinwheel", (1, 0), "south-east corner south"),
    Rule("bump-into-water", "bumps", "A coin that is bumped into water is lost, before the face is picked.",
         lambda s: any(not stops for _, _, stops in pushes(s))),
    Rule("bump-chain", "bumps", "Ruling: a coin in the way goes on along the same line.", bumped(chain), lead_in=1),
    Rule("bump-chain-face-up", "bumps", "Ruling: a face-up tile is one stop, even with two squares on the line.",
         bumped(lambda *push: chain(*push) and push[4][0] == push[4][1]), lead_in=1),
    Rule("bump-chain-drowns", "bumps", "Ruling: the line stops at the first water, where the last coin is lost.",
         lambda s: any(stops and set(stops) <= set(coins(s.before)) for _, _, stops in pushes(s))),
    Rule("out-is-skipped", "the-end", "A seat without a coin is out, and takes no more turns.",
         lambda s: ACTION(s) and s.game.is_out((int(s.mover) - 2) % s.game.players + 1)),
    Rule("coinless-roller-chooses", "the-end", "A roller that has sunk its last coin still chooses the group.",
         lambda s: KEEP(s) and not s.score(s.mover)),
    Rule("last-seat-wins", "the-end", "The game is over when one seat is in.",
         lambda s: s.over and len(still_in(s)) == 1 and len(tiles(s)) > 1, "game-over"),
    Rule("all-out", "the-end", "The game is over when no seat is in.", lambda s: s.over and not still_in(s)),
    Rule("last-tile-wins", "the-end", "The game is over when the last tile carries coins of just one seat.",
         lambda s: s.over and len(still_in(s)) > 1 and len(tiles(s)) == 1),
    Rule("last-tile-empty", "the-end", "The game goes on while the last tile carries no coin.",
         lambda s: ACTION(s) and len(tiles(s)) == 1 and not coins(s)),
    Rule("no-tile-left", "the-end", "Ruling: the game is over when no tile remains, and the score breaks no ties.",
         lambda s: s.over and not tiles(s) and len({s.score(seat) for seat in still_in(s)}) > 1),
    Rule("unfinished-places", "score-and-places", "Ruling: an unfinished game ranks by coins in hand and on the ice.",
         lambda s: ACTION(s) and s.game.players > 2 and len(set(s.game.scores())) > 1),
    Rule("later-out-is-better", "score-and-places", "Ruling: of the seats that are out, the later ranks higher.",
         lambda s: len(s.items("out")) > 1),
    Rule("out-together", "score-and-places", "Ruling: seats that go out on one turn are level.",
         lambda s: "+" in s.fields["out"] and still_in(s)),
]
# fmt: on
