"""A recorded game as `referee show` prints it: as text, JSON or SVG."""

from collections.abc import Iterator
from typing import Final

from referee.evidence.vouching import vouching
from referee.games.game import seat_name
from referee.match.contest import Contest
from referee.match.events import MOST_MOVES
from referee.records.record import Record
from referee.view.files import Json
from referee.view.replay import Replay, game_at_start
from referee.view.story import ending_words, with_names
from referee.wording import counted, printable

_NOT_CHOSEN: Final = {"chance": "", "start": "given, as the start"}


def picture(contest: Contest, number: int) -> str:
    # Character references keep the file right whatever the encoding of stdout.
    return Replay.of(contest, MOST_MOVES).board(number).svg.encode("ascii", "xmlcharrefreplace").decode()


def whole_game(record: Record) -> Json:
    contest = record.contest
    assert contest.result
    ending = ending_words(contest.game, contest.result, [forfeit["seat"] for forfeit in contest.forfeits])
    return {
        **{key: value for key, value in {**contest.header, **contest.result}.items() if key != "type"},
        "forfeits": [{key: value for key, value in f.items() if key != "type"} for f in contest.forfeits],
        "ending_words": with_names(ending, contest.terms.seats),
        "vouching": vouching(contest.events).sentences(),
        "events": [event for event in contest.events[1:] if event["type"] not in ("result", "seed")],
        "seed": contest.seed and contest.seed.hex(),
        "signer": str(record.signer),
        "hash": record.hash,
        "position": contest.game.position(),
        "board": contest.game.showboard(),
    }


def one_move(contest: Contest, number: int) -> Json:
    game = game_at_start(contest.terms, contest.events)
    played = [event for event in contest.events if event["type"] == "move" or event["type"] == "draw"][:number]
    for event in played:
        game.play(event["move"])
    return {
        "id": contest.id,
        "move": number,
        "last": played[-1] if played else None,
        "to_move": seat_name(game.to_move),
        "legal_moves": game.legal_moves(),
        "scores": game.scores(),
        "position": game.position(),
        "board": game.showboard(),
    }


def game_lines(contest: Contest) -> Iterator[str]:
    replay = Replay.of(contest, MOST_MOVES)
    terms, result, names = contest.terms, contest.result, _names(replay)
    assert result
    yield printable(contest.game.setup())
    yield printable(f"game {terms.id}, started {terms.started}")
    if terms.start and terms.start["position"]:
        yield printable(f"from the position {terms.start['position']}")
    yield ""
    for number in range(len(replay.steps) + 1):
        if number:
            yield f"{number:4}  {_step_words(replay.steps[number - 1], names)}"
        yield from (f"      {words}" for words in _aftermath(replay, number, names))
    yield from ("", *map(printable, contest.game.showboard().split("\n")), "")
    yield f"ending: {result['ending']}, after {counted(result['moves'], 'move')}"
    yield with_names(replay.ending, names)
    for seat, name in enumerate(names):
        place = f"place {result['places'][seat]}, " if result["places"] else ""
        yield f"seat {seat + 1}: {name}: {place}score {result['scores'][seat]} ({terms.clocks[seat]})"
    yield from ("", *map(printable, vouching(contest.events).sentences()))


def position_lines(contest: Contest, number: int) -> Iterator[str]:
    replay = Replay.of(contest, MOST_MOVES)
    names, game = _names(replay), replay.game_after(number)
    yield f"After move {number}: {_step_words(replay.steps[number - 1], names)}" if number else "At the start"
    yield from _aftermath(replay, number, names)
    if number == len(replay.steps):
        yield with_names(replay.ending, names)
    yield from ("", *map(printable, game.showboard().split("\n")), "", printable(f"position: {game.position()}"))


def _names(replay: Replay) -> list[str]:
    return [printable(name) for name in replay.header["seats"]]


def _step_words(step: Json, names: list[str]) -> str:
    seat = step["seat"]
    if "drawn" in step:
        note = _NOT_CHOSEN.get(step["drawn"], f"drawn by the dice ({step['drawn']})")
    else:
        note = f"{step['us'] / 1e6:.3f} s  {printable(step.get('comment', ''))}".rstrip()
    words = step["words"] and with_names(f"seat {seat} {step['words']}" if seat else step["words"], names)
    who = f"seat {seat}" if seat else "chance"
    return f"{who:7} {printable(step['move']):12} {'  '.join(filter(None, (note, words and f'({words})')))}".rstrip()


def _aftermath(replay: Replay, number: int, names: list[str]) -> Iterator[str]:
    """Who went out or forfeited between this move and the next."""
    for _, words in replay.steps[number - 1].get("out", ()) if number else ():
        yield with_names(words, names)
    for forfeit in replay.forfeits:
        if forfeit["after"] == number:
            yield printable(f"seat {forfeit['seat']} forfeits ({forfeit['kind']}): {forfeit['detail']}")
