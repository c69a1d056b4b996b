"""Putting the same questions to another rules engine and to ours, and finding where they part."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Final, NamedTuple

from conformance.conversation import Conversation
from conformance.lines import Line, Ply, replay, shrink
from conformance.verdicts import Broken, Failure
from protocol.framing import Reply
from referee.games import Game, GameError, IllegalMove, new_game
from referee.games.game import seat_name
from referee.wording import counted, listing, quote

_BATCH: Final = 200
_SHRINK_BUDGET: Final = 40_000
_RULES: Final = {
    "new_game": "An engine accepts every option and player count on the page of a game that it lists.",
    "to_move": "The game's page says whose decision comes next, and when the game is over.",
    "legal_moves": "legal_moves gives each move that the game's page allows, once, in byte order.",
    "scores": "The game's page defines a score for each seat, in every position.",
    "places": "The game's page defines a place for each seat, in every position.",
    "play": "play accepts each legal move.",
    "is_legal": "is_legal is true for the moves that play accepts, and for no others.",
}

Attempts = Callable[[Game], Sequence[Ply]]
"""Illegal moves to try in a position."""


def observe(game: Game) -> dict[str, str]:
    """The replies to the commands that show a position, whatever grammar an engine has for it."""
    return {
        "to_move": seat_name(game.to_move),
        "legal_moves": " ".join(game.legal_moves()),
        "scores": " ".join(map(str, game.scores())),
        "places": " ".join(map(str, game.places())),
    }


def refusal(game: Game, ply: Ply) -> GameError | None:
    try:
        game.check(ply.move, 0 if ply.seat == "chance" else int(ply.seat))
    except GameError as error:
        return error
    return None


def near_misses(rng: Random) -> Attempts:
    """Moves that were legal a little earlier, the halves of two such moves joined, and a legal move out of turn."""
    recent: list[str] = []

    def attempts(game: Game) -> list[Ply]:
        legal = game.legal_moves()
        recent[:] = [*recent[-40:], *rng.sample(legal, min(4, len(legal)))]
        first, second = rng.choice(recent), rng.choice(recent)
        cut, mover = rng.randrange(len(first)), seat_name(1 if game.to_move is None else game.to_move)
        plies = [Ply(mover, first), Ply(mover, first[:cut] + second[cut:])]
        plies.append(Ply(str(rng.randint(1, game.players)), recent[-1]))
        illegal = [ply for ply in plies if isinstance(refusal(game, ply), IllegalMove)]
        return rng.sample(illegal, min(1, len(illegal)))

    return attempts


class Question(NamedTuple):
    played: int
    """How many moves of the line come before it."""
    command: str
    expected: str | None
    """None for an error."""

    def is_answered_by(self, reply: Reply) -> bool:
        if not reply.ok:
            # Another engine may find a wild move unreadable.
            return self.expected is None or (self.expected == "false" and self.command.startswith("is_legal "))
        if self.expected is None:
            return False
        return self.command.startswith(("play ", "new_game ")) or reply.text.split() == self.expected.split()


@dataclass(frozen=True)
class Difference:
    setup: str
    line: Line
    question: Question
    reply: Reply

    def describe(self) -> tuple[str, str]:
        """What the engine did, and the code and sentence of our refusal if it allowed an illegal move."""
        game, (name, *arguments) = replay(self.setup, self.line), self.question.command.split()
        command, given, expected = quote(self.question.command, 200), self.reply.text, self.question.expected or ""
        if not self.reply.ok:
            return f"it answers {command} with an error: {quote(given, 200)}", ""
        if name == "play":
            return f"it accepts {command}, which is illegal", str(refusal(game, Ply(*arguments)))
        if name == "legal_moves":
            theirs, ours = set(given.split()), set(expected.split())
            if extra := sorted(theirs - ours):
                rule = refusal(game, Ply(seat_name(game.to_move or 0), extra[0]))
                return f"legal_moves has {_some(extra)}, which it must not", str(rule or "")
            if missing := sorted(ours - theirs):
                return f"legal_moves lacks {_some(missing)}", ""
            return "legal_moves has the right moves, but not once each in byte order", ""
        return f"it answers {command} with {quote(given)}, not {quote(expected)}", ""

    def failure(self, *, rule: str = "", preface: str = "") -> Failure:
        what, why = self.describe()
        where = f"after {counted(len(self.line), 'move')}" if self.line else "at the start"
        commands = [f"new_game {self.setup}", *(f"play {ply}" for ply in self.line), self.question.command]
        return Failure(
            f"{preface}{where} {what}" + (f" ({why})" if why and rule else ""),
            rule=rule or why or _RULES[self.question.command.split()[0]],
            board=replay(self.setup, self.line).showboard(),
            commands=commands[:1] if commands[-1] == commands[0] else commands,
        )

    @property
    def kind(self) -> tuple[str, bool, str]:
        """What shrinking must preserve."""
        return self.question.command.split()[0], self.reply.ok, self.describe()[1].partition(":")[0]


def _some(moves: list[str]) -> str:
    shown = [quote(move, 30) for move in moves[:4]]
    return listing(shown + [f"{len(moves) - 4} more"] * (len(moves) > 4), "and")


def opening(setup: str, line: Line) -> list[Question]:
    """The commands that bring an engine to the end of `line`."""
    return [Question(0, f"new_game {setup}", ""), *(Question(n, f"play {ply}", "") for n, ply in enumerate(line))]


def ask(talk: Conversation, setup: str, line: Line, questions: Iterable[Question]) -> Difference | None:
    """The first wrong answer. Commands that the engine does not list are left out."""
    talk.begin(setup.split()[0])
    listed = set(talk.commands)
    for batch in _batches(question for question in questions if question.command.partition(" ")[0] in listed):
        commands = [question.command for question in batch]
        try:
            replies = talk.ask_all(commands)
        except Broken as error:
            way = [] if commands[0].startswith("new_game") else opening(setup, line[: batch[0].played])
            error.commands = [question.command for question in way] + commands
            error.board = replay(setup, line[: batch[0].played]).showboard() if way else ""
            raise
        for question, reply in zip(batch, replies, strict=True):
            if not question.is_answered_by(reply):
                return Difference(setup, line[: question.played], question, reply)
    return None


def _batches(questions: Iterable[Question]) -> Iterator[list[Question]]:
    """An illegal move starts a batch: an engine that takes it for legal may die of it, and hide its earlier answers."""
    batch: list[Question] = []
    for question in questions:
        if batch and (len(batch) == _BATCH or question.expected is None):
            yield batch
            batch = []
        batch.append(question)
    if batch:
        yield batch


def compare(
    talk: Conversation, setup: str, line: Line, *, since: int = 0, attempts: Attempts | None = None
) -> Difference | None:
    """The first difference in the positions of `line`, from the one after `since` moves."""
    return ask(talk, setup, line, _questions(setup, line, since, attempts))


def _questions(setup: str, line: Line, since: int, attempts: Attempts | None) -> Iterator[Question]:
    game = new_game(setup)
    yield Question(0, f"new_game {setup}", "")
    for played, ply in enumerate([*line, None]):
        if played >= since:
            yield from (Question(played, *answer) for answer in observe(game).items())
            for illegal in attempts(game) if attempts else ():
                yield Question(played, f"is_legal {illegal}", "false")
                yield Question(played, f"play {illegal}", None)
            if ply and attempts:
                yield Question(played, f"is_legal {ply}", "true")
        if ply:
            yield Question(played, f"play {ply}", "")
            game.play(ply.move)


def minimise(talk: Conversation, difference: Difference) -> Difference:
    """The same kind of difference, after fewer moves."""
    setup, kind, (name, *arguments) = difference.setup, difference.kind, difference.question.command.split()

    def holds(line: Line) -> bool:
        nonlocal difference
        game, command = replay(setup, line), difference.question.command
        if name in ("play", "is_legal"):
            legal = refusal(game, Ply(*arguments)) is None
            expected = str(legal).lower() if name == "is_legal" else "" if legal else None
        else:
            expected = observe(game)[name]
        question = Question(len(line), command, expected)
        found = ask(talk, setup, line, [*opening(setup, line), question])
        if found is None or found.question != question or found.kind != kind:
            return False
        difference = found
        return True

    if difference.line:
        shrink(setup, difference.line, holds, _SHRINK_BUDGET)
    return difference
