"""The cases that every game has."""

from random import Random

from conformance.comparison import observe
from conformance.lines import play_on, read_line, replay
from referee.games import new_game
from referee.scratch import perft_steps
from tests.support import ROOT

COMMANDS = "protocol.md#rules-commands"


def general_cases(name, module, named):
    def case(title, cites, rule, check, **data):
        return {"name": f"rules/{name}/{title}", "cites": cites, "rule": rule, "check": check, "setup": name} | data

    def dialogue(title, cites, rule, *pairs, **data):
        return case(title, cites, rule, "dialogue", **data, dialogue=pairs)

    page = f"games/{name}.md"
    *line, last = play_on(new_game(name), Random(name), 21)
    game, moves = replay(name, line), list(map(str, line))
    seat, move = last
    other = "2" if seat == "1" else "1"
    unchanged = [(command, f"= {text}") for command, text in list(observe(game).items())[:2]]
    fresh = [(command, f"= {text}") for command, text in list(observe(new_game(name)).items())[:2]]
    ending = next(c for c in named if c["expect"]["to_move"] == "none")
    late = replay(ending["setup"], read_line(ending["moves"][:-2]))
    counts = [row.split(":") for row in (ROOT / "tests/games/vectors/perft.txt").read_text().splitlines()]
    perft = [
        pair
        for setup, numbers in counts
        if setup.startswith(name)
        for pair in [(f"new_game {setup}", "="), *((f"perft {d}", f"= {n}") for d, n in enumerate(numbers.split(), 1))]
    ]
    out_of_turn = {"play": f"{other} {move}", "codes": ["not-your-turn", *module.CODES]}
    tables = list(module.TABLES.values())
    return [
        case("not-your-turn", f"{page}#refusal-codes", "Only the seat that is to move may play.", "position")
        | {"moves": moves, "expect": observe(game), "refused": [out_of_turn]},
        case(
            "refusal-codes",
            "protocol.md#refusals",
            "An illegal move is refused with the code of a rule that it breaks, and a sentence.",
            "refusals",
            codes=["not-your-turn", "game-over", *module.CODES],
        ),
        dialogue(
            "bad-options",
            f"{page}#options",
            "An option or a value that the game does not allow is refused.",
            *((f"new_game {name} {options}", "?") for options in ["players=1", "players=5", *module.BAD_OPTIONS]),
        ),
        dialogue(
            "redundant-options",
            "games/README.md#options",
            "A value that only spells out what holds anyway is accepted.",
            *((f"new_game {new_game(f'{name} {options}').setup()}", "=") for options in tables),
        ),
        dialogue(
            "any-letter-case",
            "protocol.md#commands",
            "Moves, game names and option words are read in any letter case.",
            (f"play {seat} {move.upper()}", "="),
            (f"new_game {name.upper()} {tables[-1].upper()}", "="),
            moves=moves,
        ),
        dialogue(
            "failed-commands",
            "protocol.md#replies",
            "A command that fails has no effect.",
            *((command, "?") for command in ["new_game no-such-game", f"new_game {name} players=9", "play"]),
            *((f"play {words}", "?") for words in [seat, f"{seat} gibberish", f"9 {move}"]),
            *unchanged,
            moves=moves,
        ),
        dialogue("new-game", COMMANDS, "new_game starts afresh.", (f"new_game {name}", "="), *fresh, moves=moves),
        dialogue(
            "is-legal",
            COMMANDS,
            "is_legal says whether play would accept a move, and changes nothing.",
            (f"is_legal {seat} {move}", "= true"),
            (f"is_legal {other} {move}", "= false"),
            *unchanged,
            moves=moves,
        ),
        dialogue("showboard", COMMANDS, "showboard draws the board.", ("showboard", "="), *unchanged, moves=moves),
        case("undo", COMMANDS, "undo takes back one decision.", "undo", setup=f"{name} players=3", max_moves=60),
        dialogue(
            "cannot-undo",
            COMMANDS,
            "undo goes back no further than new_game.",
            (f"new_game {name}", "="),
            ("undo", "? cannot undo"),
            moves=moves,
        ),
        case(
            "position-round-trip",
            COMMANDS,
            "position is the whole state on one line, options included, and set_position reads it back.",
            "round-trip",
            setup=f"{name} {tables[-1]}",
            max_moves=100,
        ),
        case(
            "impossible-positions",
            f"{page}#positions",
            "A position that cannot occur is refused.",
            "impossible",
            positions=[new_game(name).position().replace(old, new, 1) for old, new in module.IMPOSSIBLE],
        ),
        dialogue("perft", COMMANDS, "perft counts the sequences of exactly that many decisions.", *perft),
        dialogue(
            "perft-near-the-end",
            COMMANDS,
            "perft does not count a sequence that the end of the game cuts short, and changes nothing.",
            *((f"perft {depth}", f"= {sum(perft_steps(late, depth))}") for depth in (3, 2, 1)),
            setup=ending["setup"],
            moves=ending["moves"][:-2],
        ),
        *(
            case(f"play-{title}", f"{page}#{module.HEADING}", "Seeded games go as on our engine.", "differential")
            | {"setup": f"{name} {options}", "games": module.GAMES, "max_moves": 300}
            for title, options in module.TABLES.items()
        ),
        case(
            "variations",
            f"{page}#{module.HEADING}",
            "Seeded play around each named case goes as on our engine.",
            "variations",
            moves=12,
        ),
    ]
