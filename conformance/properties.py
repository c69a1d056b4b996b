"""What holds for every game, tried on seeded random play. Run `check_game` on a game that you add."""

import re
from collections.abc import Callable, Iterator
from random import Random

from referee.games import CHANCE, BadPosition, Game, IllegalMove, UnreadableMove, load_position, new_game
from referee.games.chance import checked_weights
from referee.games.game import rank
from referee.scratch import ScratchBoard

__all__ = ["check_game"]

Invariant = Callable[[Game, str, Game], None]
Observed = tuple[object, ...]

_ALPHABET = "abcdefghijkmstz0123456789-+@:/.,"
_TOKEN = re.compile(r"[!-~]+")
_CODE = re.compile(r"[a-z]+(-[a-z]+)*")


def check_game(
    setup: str, *, games: int = 2, max_moves: int = 150, seed: int = 0, invariant: Invariant | None = None
) -> int:
    """Play random games from `new_game(setup)`, and raise AssertionError at the first property that fails.

    `invariant(before, move, after)` adds a game's own assertions, such as that no piece appears from nowhere.
    Returns the number of decisions that were checked.
    """
    rng = Random(f"{setup} {seed}")
    decisions = 0
    for _ in range(games):
        game = new_game(setup)
        _require(new_game(game.setup()).position() == game.position(), "the spelled-out options give another game")
        scratch = ScratchBoard()
        scratch.set_position(game.position().split())
        seen: list[str] = []
        for _ in range(max_moves):
            position = game.position()
            try:
                observed = _check_position(game, rng)
                _check_refusals(game, observed, seen, rng)
                if game.to_move is None:
                    break
                game = _check_step(game, observed, rng.choice(game.legal_moves()), scratch, invariant)
            except Exception as error:
                error.add_note(f"in the position: {position}")
                raise
            decisions += 1
    return decisions


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)


def _observe(game: Game) -> Observed:
    out = [game.is_out(seat) for seat in range(1, game.players + 1)]
    return game.position(), game.to_move, game.legal_moves(), game.scores(), game.places(), game.showboard(), out


def _check_shape(game: Game) -> None:
    legal, places = game.legal_moves(), game.places()
    _require(game.to_move is None or CHANCE <= game.to_move <= game.players, "to_move is no seat")
    _require(bool(legal) == (game.to_move is not None), "there must be a legal move exactly until the game is over")
    _require(not (game.to_move and game.is_out(game.to_move)), "a seat that is out is asked to move")
    _require(len(set(legal)) == len(legal), "a legal move is listed twice")
    for move in legal:
        _require(_TOKEN.fullmatch(move) and move == move.lower(), f"{move!r} is not a lower-case token")
        _require(move != "resign" and "#" not in move and "=" not in move, f"{move!r} clashes with the protocol")
    _require(len(game.scores()) == len(places) == game.players, "there must be one score and one place a seat")
    _require(places == rank([-place for place in places]), f"{places} is not a competition ranking")
    _require(all(line.strip() for line in game.showboard().split("\n")), "showboard has an empty line")
    _require(re.fullmatch(r'[ -"$-~]+', game.position()), "a position must be one line of ASCII without #")
    if game.to_move == CHANCE:
        try:
            checked_weights(game)
        except ValueError as error:
            raise AssertionError(str(error)) from None
    if game.to_move is not None:
        for seat in range(1, game.players + 1):
            _require(abs(game.evaluate(seat)) < float("inf"), "evaluate is not finite")


def _check_position(game: Game, rng: Random) -> Observed:
    _check_shape(game)
    position, observed = game.position(), _observe(game)
    _require(_observe(load_position(position)) == observed, "position and set_position do not round-trip")
    setup = game.setup()
    for _ in range(3):
        damaged = setup + _mutate(position[len(setup) :], rng)
        try:
            other = load_position(damaged)
        except BadPosition:
            continue
        try:
            _check_shape(other)
            for move in other.legal_moves()[:1]:
                other.play(move)
            _require(_observe(load_position(other.position())) == _observe(other), "it does not round-trip")
        except Exception as error:
            error.add_note(f"after set_position accepted: {damaged}")
            raise
    return observed


def _check_refusals(game: Game, before: Observed, seen: list[str], rng: Random) -> None:
    legal = game.legal_moves()
    for move in legal:
        _require(game.check(move.upper(), game.to_move) == move, f"{move} is not read in upper case")
    seen += rng.sample(legal, min(len(legal), 4))
    for move in _near_misses(legal, seen, rng):
        if move not in legal:
            _require_refusal(game, move, game.to_move)
    for seat in range(game.players + 1):
        if seat != game.to_move:
            _require_refusal(game, (legal or seen)[0], seat)
    _require(_observe(game) == before, "a refused move changed the game")


def _require_refusal(game: Game, move: str, seat: int | None) -> None:
    try:
        game.play(move, seat)
    except IllegalMove as error:
        _require(_CODE.fullmatch(error.code), f"{error.code!r} is not a code")
        _require(" " in error.reason and error.reason.isprintable(), f"{move} is refused without a sentence")
    except UnreadableMove:
        pass
    else:
        raise AssertionError(f"{move} is accepted for seat {seat}, but not listed as legal")


def _near_misses(legal: tuple[str, ...], seen: list[str], rng: Random) -> Iterator[str]:
    """Moves of earlier decisions, crosses between two moves, and moves with one character wrong."""
    for _ in range(12):
        earlier, move = rng.choice(seen), rng.choice(legal or seen)
        cut = rng.randint(0, len(move))
        yield from (earlier, move[:cut] + earlier[cut:], earlier[:cut] + move[cut:], _mutate(move, rng))


def _mutate(text: str, rng: Random) -> str:
    at = rng.randrange(len(text))
    nearby = chr(ord(text[at]) + rng.choice((-1, 1))).lower()
    return text[:at] + rng.choice(("", nearby, nearby, rng.choice(_ALPHABET), "0" + text[at])) + text[at + 1 :]


def _check_step(game: Game, before: Observed, move: str, scratch: ScratchBoard, invariant: Invariant | None) -> Game:
    loaded, after = load_position(game.position()), game.copy()
    after.play(move)
    _require(_observe(game) == before, f"{move}, played on a copy, changed the original")
    loaded.play(move)
    _require(_observe(loaded) == _observe(after), f"{move} has another effect after set_position")
    for seat in range(1, game.players + 1):
        _require(after.is_out(seat) or not game.is_out(seat), f"seat {seat} came back in after {move}")
    command = [str(game.to_move or "chance"), move]
    scratch.play(command)
    scratch.undo([])
    _require(_observe(scratch.game) == before, f"undo does not take back {move}")
    scratch.play(command)
    if invariant:
        invariant(game, move, after)
    return after
