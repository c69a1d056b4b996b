import re
from functools import lru_cache

from tests.conformance.mining.steps import Rule, allows

HEADING = "rules"
GAMES = 10
RING = "board=a1-f1,a2-b2,e2-f2,a3-b3,e3-f3,a4-f4,c5-f5"
FAVOURED = "@|/"
TABLES = {
    "2-players": "players=2",
    "3-players": "players=3",
    "4-players": "players=4",
    "board-with-a-hole": f"players=2 {RING}",
    "options": "players=3 neutrals=true carry_enclosed=true",
}
BAD_OPTIONS = ["players=2 neutrals=false", "players=4 neutrals=true", "board=a1-d1", "board=a1-l1,a3-l3"]
IMPOSSIBLE = [("pieces:-", "pieces:g1@z9"), ("pieces:-", "pieces:t1g1@a1"), ("captured:0,0", "captured:5,0")]
# In the order in which our engine checks them, so a move is known to keep the rules before its own code.
CHECKS = {
    "place": "not-in-hand tile-melted tile-occupied not-touching",
    "move": "tile-melted tile-empty not-your-tile too-few-pieces globus-enclosed not-straight crosses-water "
    "cannot-stack splits-own-colour",
    "melt": "tile-melted tile-occupied not-border makes-island",
    "keep": "not-tied-group",
}
CODES = list(dict.fromkeys(["wrong-decision", "off-board", *" ".join(CHECKS.values()).split()]))
DIRECTIONS = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, -1)]


def possible_codes(move, code):
    codes = CHECKS["place" if "@" in move else "move" if "-" in move else move[:4]].split()
    return codes[codes.index(code) :] + ["off-board"] * (code in ("tile-melted", "crosses-water"))


@lru_cache
def board(runs):
    ends = [(run.split("-")[0], run.split("-")[-1]) for run in runs.split(",")]
    return [f"{chr(file)}{west[1:]}" for west, east in ends for file in range(ord(west[0]), ord(east[0]) + 1)]


def ice(step):
    return [cell for cell in board(step.option("board")) if cell not in step.items("water")]


def neighbours(cell):
    return [f"{chr(ord(cell[0]) + x)}{int(cell[1:]) + y}" for x, y in DIRECTIONS]


@lru_cache(maxsize=64)
def towers(step):
    """For each occupied cell, its pieces from the bottom, such as `t1`."""
    return {item.split("@")[1]: re.findall("..", item.split("@")[0]) for item in step.items("pieces")}


def shape(step, cell):
    return "".join(piece[0] for piece in towers(step).get(cell, ()))


def colours(step, cell):
    return [piece[1] for piece in towers(step).get(cell, ())]


def count(step, colour):
    return sum(colours(step, cell).count(colour) for cell in towers(step))


def attempts(step):
    cells = [*board(step.option("board")), "z9"]
    yield "stop"
    yield from (f"{action}{cell}" for action in ("g@", "d@", "t@", "melt:", "keep:") for cell in cells)
    if step.phase == "turn":
        for origin in cells:
            ends = ["", "/2", "/3"] if len(shape(step, origin)) > 1 else ["", "/2"]
            yield from (f"{origin}-{cell}{end}" for cell in cells for end in ends)


def path(move):
    """The cells of a straight move, both ends included."""
    (x, y), (to_x, to_y) = ((ord(cell[0]), int(cell[1])) for cell in (move[:2], move[3:5]))
    length = max(abs(to_x - x), abs(to_y - y))
    return [f"{chr(x + (to_x - x) * n // length)}{y + (to_y - y) * n // length}" for n in range(length + 1)]


def builds(result, under, carried=""):
    def shown_by(s):
        target = s.move[3:5]
        return (
            "-" in s.move and s.move[5:] == carried and (shape(s.before, target), shape(s, target)) == (under, result)
        )

    return lambda s: shown_by(s) and len(set(colours(s, s.move[3:5]))) > 1


def stays_whole(s, m):
    """Moving the top piece would leave the mover's colour in one group, so that rule is not broken as well."""
    if "/" in m:
        return False
    left = {c for c in towers(s) if s.mover in (colours(s, c)[:-1] if c == m[:2] else colours(s, c))} - {m[3:5]}
    group = [m[3:5]]
    for cell in group:
        group += left & set(neighbours(cell))
        left -= set(group)
    return not left


def to_empty(condition):
    return lambda s, m: m[3:5] not in towers(s) and stays_whole(s, m) and condition(s, m)


def lands(moved, under):
    return lambda s, m: (shape(s, m[:2])[-1:], shape(s, m[3:5])) == (moved, under) and stays_whole(s, m)


def captures(s):
    return s.seat and s.of("captured", s.seat) != s.before.of("captured", s.seat)


def keeps_fewer_tiles(s):
    """Counting tiles would have made a tie, or kept the other group."""
    if "-" not in s.move or not captures(s):
        return False
    return any(
        count(s.before, colour) - count(s, colour) == 1 and sum(colour in colours(s, c) for c in towers(s)) == 1
        for colour in [*s.seats, "n"]
    )


def globus_drops(s):
    return captures(s) and any(
        shape(s, cell) == "gt"
        and shape(s.before, cell) == "tdg"
        and len(set(colours(s, cell))) == 2
        and cell != s.move[:2]
        for cell in towers(s)
    )


def newly_out(s):
    return [seat for seat in s.items("out") if seat not in s.before.items("out")]


def cannot_melt(s, islands):
    if not ("-" in s.move and s.seat in newly_out(s) and s.of("hands", s.seat) == "-" and not s.over):
        return False
    tiles = ice(s)
    return islands == any(cell not in towers(s) and not set(neighbours(cell)) <= set(tiles) for cell in tiles)


def passed_over(condition):
    return lambda s: any(seat != s.seat and condition(s, seat) for seat in newly_out(s))


def buried_only(s, cell):
    near = [colours(s, other) for other in neighbours(cell) if s.mover in colours(s, other)]
    return all(stack[-1] != s.mover for stack in near)


def in_phase(phase):
    return lambda s: s.phase == phase


def touches_a_piece(s, m):
    return any(cell in towers(s) for cell in neighbours(m[2:]))


def has_c(s):
    return s.phase == "turn" and any(shape(s, c) == "gt" and colours(s, c)[1] == s.mover for c in towers(s))


def moves_c(s, m):
    return m.endswith("/2") and shape(s, m[:2]) == "gt"


TURN, MELT = in_phase("turn"), in_phase("melt")
# fmt: off
RULES = [
    Rule("board-2-players", "board", "Ruling: two players have 24 tiles, in the default shape.", setup="players=2"),
    Rule("board-3-players", "board", "Ruling: three players have 27 tiles, in the default shape.", setup="players=3"),
    Rule("board-4-players", "board", "Ruling: four players have 36 tiles, in the default shape.", setup="players=4"),
    Rule("board-3-with-neutrals", "board", "Ruling: three players with neutrals have 36 tiles.",
         setup="players=3 neutrals=true"),
    Rule("custom-board", "board", "The board option gives another shape, which may have holes.", setup=RING),
    Rule("off-board", "board", "A cell without a tile takes no piece.", code="off-board", setup="players=2"),
    Rule("neutral-touches", "opening", "Each neutral piece after the first touches an occupied tile.",
         in_phase("neutral"), "not-touching"),
    Rule("neutral-one-of-each", "opening", "A seat places one neutral piece of each kind.",
         in_phase("neutral"), "not-in-hand"),
    Rule("neutral-controls-nothing", "pieces", "A neutral top piece controls for nobody.",
         TURN, "not-your-tile", lambda s, m: colours(s, m[:2]) == ["n"]),
    Rule("first-piece-touches", "opening", "A seat's first piece touches any occupied tile.",
         in_phase("first"), "not-touching"),
    Rule("second-beside-first", "opening", "A seat's second piece goes beside its first.",
         in_phase("second"), "not-touching", touches_a_piece),
    Rule("no-stop-in-opening", "opening", "In the opening a seat can only place.",
         in_phase("second"), "wrong-decision", lambda s, m: m == "stop"),
    Rule("place-on-empty", "later-turns", "A piece is placed only on an empty tile.", TURN, "tile-occupied"),
    Rule("place-beside-own", "later-turns", "A piece is placed beside the seat's own colour.",
         TURN, "not-touching", touches_a_piece),
    Rule("place-beside-buried", "pieces", "A colour is present under other pieces too, so a seat may place there.",
         lambda s: TURN(s) and any(m[1] == "@" and buried_only(s, m[2:]) for m in s.legal)),
    Rule("three-of-each", "pieces", "A seat has three pieces of each kind.", TURN, "not-in-hand"),
    Rule("tower-a", "pieces", "A Globus on a lone Diskus makes A, which the Globus controls.", builds("dg", "d")),
    Rule("tower-b", "pieces", "A Diskus on a lone Torus makes B, which the Diskus controls.", builds("td", "t")),
    Rule("tower-c", "pieces", "A Torus on a lone Globus makes C, which the Torus controls.", builds("gt", "g")),
    Rule("tower-d", "pieces", "A Globus on B makes D.", builds("tdg", "td")),
    Rule("tower-d-from-a", "pieces", "A on a lone Torus makes D.", builds("tdg", "t", "/2")),
    Rule("no-globus-on-torus", "pieces", "A Globus cannot land on a lone Torus.",
         TURN, "cannot-stack", lands("g", "t")),
    Rule("no-diskus-on-globus", "pieces", "A Diskus cannot land on a Globus.", TURN, "cannot-stack", lands("d", "g")),
    Rule("no-torus-on-diskus", "pieces", "A Torus cannot land on a Diskus.", TURN, "cannot-stack", lands("t", "d")),
    Rule("nothing-on-c", "pieces", "Nothing lands on C.",
         lambda s: TURN(s) and re.search("g.t.@", s.fields["pieces"]), "cannot-stack", lands("d", "gt")),
    Rule("move-needs-a-piece", "later-turns", "A move starts on an occupied tile.", TURN, "tile-empty"),
    Rule("move-needs-control", "later-turns", "A seat cannot move from a tile where its piece is buried.",
         lambda s: TURN(s) and any(s.mover in colours(s, cell)[:-1] for cell in towers(s)),
         "not-your-tile", lambda s, m: s.mover in colours(s, m[:2])),
    Rule("too-few-pieces", "later-turns", "A move takes no more pieces than the tile holds.", TURN, "too-few-pieces"),
    Rule("move-straight", "later-turns", "Pieces travel along one of the six straight lines.",
         TURN, "not-straight", to_empty(lambda s, m: (ord(m[3]) - ord(m[0]), int(m[4]) - int(m[1])) == (1, -1))),
    Rule("move-over-pieces", "later-turns", "Pieces travel any distance, over other pieces.",
         allows(lambda s, m: "-" in m and len(path(m)) > 3 and all(c in towers(s) for c in path(m)[:-1]))),
    Rule("carry-other-colour", "later-turns", "A move may carry another colour's piece under the seat's own.",
         allows(lambda s, m: m.endswith("/2") and colours(s, m[:2])[-2] != s.mover)),
    Rule("carry-three", "later-turns", "D may move whole.", allows(lambda s, m: m.endswith("/3"))),
    Rule("carry-top-of-d", "later-turns", "The top two pieces of D may leave its Torus.",
         allows(lambda s, m: m.endswith("/2") and shape(s, m[:2]) == "tdg")),
    Rule("c-does-not-move-whole", "later-turns", "Ruling: tower C cannot move whole; only its Torus may leave.",
         has_c, "globus-enclosed", lambda s, m: s.with_option("carry_enclosed", "true").is_legal(m)),
    Rule("carry-enclosed", "options", "With carry_enclosed=true, C may move whole to an empty tile.", allows(moves_c)),
    Rule("carry-enclosed-to-empty", "options", "With carry_enclosed=true, C still cannot land on a piece.",
         lambda s: has_c(s) and s.option("carry_enclosed") == "true", "cannot-stack", moves_c),
    Rule("not-over-a-hole", "later-turns", "Pieces do not travel over a cell that never had a tile.",
         lambda s: TURN(s) and not s.items("water") and "b2,e2" in s.option("board"),
         "crosses-water", to_empty(lambda s, m: True)),
    Rule("not-over-melted-ice", "later-turns", "Pieces do not travel over a melted tile.",
         lambda s: TURN(s) and s.items("water") and "b2,e2" not in s.option("board"),
         "crosses-water", to_empty(lambda s, m: set(path(m)) & set(s.items("water")))),
    Rule("melted-tile-is-gone", "later-turns", "No piece goes on a melted tile.",
         lambda s: TURN(s) and s.items("water"), "tile-melted"),
    Rule("own-colour-stays-whole", "later-turns", "A move must leave the mover's colour in one group.",
         TURN, "splits-own-colour"),
    Rule("capture", "later-turns", "A colour that is cut apart loses its smaller groups, a point a piece.",
         lambda s: "-" in s.move and captures(s) and count(s, "n") == count(s.before, "n")),
    Rule("capture-neutral", "later-turns", "Neutral pieces are captured like any colour.",
         lambda s: "-" in s.move and count(s, "n") < count(s.before, "n")),
    Rule("capture-counts-pieces", "later-turns", "The group that stays has the most pieces, not the most tiles.",
         keeps_fewer_tiles),
    Rule("tie-is-chosen", "later-turns", "On a tie for most pieces the mover chooses, before any piece goes.",
         in_phase("keep"), "not-tied-group"),
    Rule("keep", "later-turns", "The group that the mover names stays, and the others are captured.",
         lambda s: s.move.startswith("keep") and s.move != s.before.legal[0]),
    Rule("keep-first-cell", "moves", "A tied group goes by its first cell: lowest rank, then lowest file.",
         lambda s: s.phase == "keep" and any(
             set(colours(s, m[5:])) & set(colours(s, c)) for m in s.legal for c in neighbours(m[5:]))),
    Rule("globus-drops", "later-turns", "Ruling: when D loses its Diskus, the Globus falls into the Torus, making C.",
         globus_drops),
    Rule("no-melt-after-placing", "later-turns", "Placing the last piece is not followed by a melt.",
         lambda s: "@" in s.move and s.of("hands", s.seat) == "-"),
    Rule("must-melt", "later-turns", "A seat with an empty hand must melt a tile after its move.",
         MELT, "wrong-decision", lambda s, m: m == "stop"),
    Rule("melt-scores", "score-and-places", "A melted tile is a point.", lambda s: s.move.startswith("melt")),
    Rule("melt-empty", "later-turns", "Only an empty tile melts.", MELT, "tile-occupied"),
    Rule("melt-border", "later-turns", "Only a tile with at most five neighbours melts.", MELT, "not-border"),
    Rule("melt-no-island", "later-turns", "A melt must leave the ice connected.", MELT, "makes-island"),
    Rule("out-without-melt", "later-turns", "If no tile can melt, the move stands and the mover is out.",
         lambda s: cannot_melt(s, islands=False)),
    Rule("out-when-melts-make-islands", "later-turns", "Ruling: it is out too if every melt would leave an island.",
         lambda s: cannot_melt(s, islands=True)),
    Rule("stop", "going-out", "Ruling: a seat that stops is out, and still scores the tiles that it controls.",
         lambda s: s.move == "stop" and not s.over),
    Rule("out-when-stuck", "going-out", "A seat that can neither place nor move is out without being asked.",
         passed_over(lambda s, seat: count(s, seat) > 1)),
    Rule("out-with-empty-hand", "going-out", "Room to place is no help to a stuck seat that has nothing in hand.",
         passed_over(lambda s, seat: count(s, seat) > 1 and s.of("hands", seat) == "-" and any(
             seat in colours(s, near) for cell in ice(s) if cell not in towers(s) for near in neighbours(cell)))),
    Rule("out-in-opening", "going-out", "Ruling: in the opening, a seat that cannot place is out.",
         passed_over(lambda s, seat: len(s.of("hands", seat)) == 8)),
    Rule("out-with-one-piece", "going-out", "After its opening, a seat with one piece on the board is out.",
         passed_over(lambda s, seat: count(s, seat) == 1 and len(s.of("hands", seat)) < 8)),
    Rule("tower-is-two-pieces", "going-out", "Two pieces in one tower count as two, so their seat stays in.",
         lambda s: TURN(s) and sum(s.mover in colours(s, cell) for cell in towers(s)) == 1),
    Rule("out-pieces-stay", "going-out", "Ruling: the pieces of a seat that is out can still be captured.",
         lambda s: any(count(s, seat) < count(s.before, seat) for seat in s.before.items("out"))),
    Rule("last-plays-alone", "going-out", "The last seat that is in plays on alone.",
         lambda s: TURN(s) and s.seat == s.mover and len(s.items("out")) == s.game.players - 1),
    Rule("game-over", "going-out", "The game ends when every seat is out.",
         lambda s: s.over and len(set(s.game.scores())) > 1, "game-over"),
    Rule("shared-place", "score-and-places", "Ruling: equal scores share a place, as in 1 1 3.",
         lambda s: s.over and sorted(s.game.places()) == [1, 1, 3]),
]
# fmt: on
