"""What a person can do from the page, and the games that follow from it. All of it runs on the referee's loop."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

import structlog
from pydantic import BaseModel

from referee.errors import RefereeError
from referee.games import GameError
from referee.match.replay import replay
from referee.play.interfaces import Fixture
from referee.players.botlog import LogFolder
from referee.players.launcher import Launcher
from referee.players.spec import BotSpec
from referee.records.archive import Archive
from referee.view.files import Json
from referee.view.playing.menu import Menu, Wish
from referee.view.playing.run import Run
from referee.view.playing.scene import Scene, guide_of, refusal_of
from referee.view.story import guarded
from referee.wording import readable


class Request(BaseModel):
    action: Literal["move", "try", "hint", "undo", "new"]
    turn: str | None = None
    """The decision that the page was showing, so that a second click or a second tab cannot answer the next."""
    move: str = ""
    clicks: tuple[str, ...] = ()
    wish: Wish | None = None


class Host:
    """`open_archive` is called for each game that is to be recorded, so practice leaves the folder alone."""

    def __init__(
        self, launcher: Launcher, logs: LogFolder, menu: Menu, wish: Wish, open_archive: Callable[[], Archive]
    ) -> None:
        self._launcher, self._logs, self._menu, self._open_archive = launcher, logs, menu, open_archive
        self._wish, self._serial = wish, 0
        self._adviser: tuple[Run, int] | None = None
        """With the number of events that its game began with."""
        self._hint: str | None = None
        """Empty if the adviser has failed."""
        self._run = self._new_run(menu.fixture(wish), recorded=wish.recorded)
        self._scene = Scene(self._run)
        self._next: Callable[[], Run] | None = None
        self._is_playing = False

    def play(self) -> None:
        """Play one game after another, until the loop gets a signal."""
        loop = self._launcher.loop
        loop.add_ticker(self._watch_adviser)
        while True:
            self._play_run()
            loop.run_until(lambda: self._next or loop.signal)
            if loop.signal:
                return
            self._change_run()

    @property
    def version(self) -> object:
        """It differs whenever `document` does."""
        run = self._run
        events = id(run.contest), len(run.contest.events)
        return self._serial, events, run.asked, run.record, run.trouble, self._adviser, self._hint, self._next

    def document(self) -> Json:
        game: Json = self._scene.document() | {"id": str(self._serial)}
        game["trouble"] = self._run.trouble and _sentence(self._run.trouble)
        if game["turn"]:
            game["turn"] |= {"id": self._turn, "hint": self._hint, "hinting": self._adviser is not None}
        return {"game": game, "wish": self._wish.model_dump(), "menu": self._menu.document(self._wish)}

    def act(self, request: Request) -> Json:
        try:
            if self._next:
                raise RefereeError("the game is just being changed")
            if request.action == "new" and request.wish:
                return self._new(request.wish)
            if request.action == "undo":
                return self._undo()
            if request.turn != self._turn or not self._run.asked:
                raise RefereeError("that decision has been made already")
            if request.action == "hint":
                return self._ask_adviser()
            return self._try(request.clicks) if request.action == "try" else self._move(request.move)
        except (RefereeError, GameError) as error:
            return {"refusal": _sentence(str(error))}

    @property
    def _turn(self) -> str:
        return f"{self._run.contest.id} {self._serial} {self._run.contest.moves}"

    def _new_run(self, fixture: Fixture, *, recorded: bool) -> Run:
        return Run(self._launcher, self._logs, fixture, archive=self._open_archive() if recorded else None)

    def _play_run(self) -> None:
        run, self._is_playing = self._run, True
        try:
            run.runner.run(unless=lambda: self._next is not None)
        except RefereeError as error:
            run.trouble = str(error)
            structlog.get_logger().error(run.trouble)
        finally:
            self._is_playing = False
            self._dismiss_adviser()
            run.close()
        if run.record:
            structlog.get_logger().info("the game is recorded", record=run.record)

    def _change_run(self) -> None:
        assert self._next
        make, self._next = self._next, None
        self._run = make()
        self._scene, self._serial, self._hint = Scene(self._run), self._serial + 1, None

    def _new(self, wish: Wish) -> Json:
        fixture = self._menu.fixture(wish)
        if self._run.is_recorded and self._is_playing and wish.recorded:
            # The folder has one writer, so it can be opened only when the game in play has let go of it.
            self._next = lambda: self._run_or_practice(fixture)
        else:
            run = self._new_run(fixture, recorded=wish.recorded)
            self._next = lambda: run
        self._wish = wish
        return {}

    def _run_or_practice(self, fixture: Fixture) -> Run:
        try:
            return self._new_run(fixture, recorded=True)
        except RefereeError as error:
            structlog.get_logger().error(f"this game is not recorded: {error}")
            return self._new_run(fixture, recorded=False)

    def _undo(self) -> Json:
        run = self._practice()
        if (index := run.last_choice()) is None:
            raise RefereeError("there is no move of yours to take back")
        begun = replay(run.contest.events[:index], run.contest.seed)
        self._next = lambda: Run(self._launcher, self._logs, run.fixture, begun=begun)
        return {}

    def _move(self, move: str) -> Json:
        person, game = self._run.asked, self._run.contest.game
        assert person
        if move.lower() != "resign" and (refusal := refusal_of(game, move)):
            return {"refusal": refusal}
        self._dismiss_adviser()
        self._hint = None
        person.answer(move)
        return {}

    def _try(self, clicks: tuple[str, ...]) -> Json:
        """Say why some clicks make no move, or that they may with one more."""
        game = self._run.contest.game
        guide = guide_of(game)
        if not (len(clicks) in (1, 2) and {*clicks} <= guide.spots.keys()):
            raise RefereeError("there is no such place on the board")
        move = guarded(game, "guide", lambda: guide.attempt(clicks))
        if move is None and len(clicks) == 1:
            return {"waits": True}
        return {"refusal": (move and refusal_of(game, move)) or "That makes no move."}

    def _practice(self) -> Run:
        if self._run.is_recorded:
            raise RefereeError("a recorded game has no undo and no hints")
        return self._run

    def _ask_adviser(self) -> Json:
        """A hint is the first move of a copy of the game, in which a bot has the person's seat and the rest wait."""
        run = self._practice()
        if self._adviser is None and not self._hint:
            contest = replay(run.contest.events, run.contest.seed)
            bots = [BotSpec(bot.name, ()) for bot in run.fixture.bots]
            bots[(contest.game.to_move or 1) - 1] = self._menu.adviser
            adviser = Run(self._launcher, self._logs, replace(run.fixture, bots=bots), begun=contest)
            self._adviser = adviser, len(contest.events)
            adviser.runner.start()
        return {}

    def _watch_adviser(self, now: float) -> None:
        if self._adviser:
            adviser, known = self._adviser
            if news := adviser.contest.events[known : known + 1]:
                self._hint = news[0]["move"] if news[0]["type"] == "move" else ""
                self._dismiss_adviser()

    def _dismiss_adviser(self) -> None:
        if self._adviser:
            (adviser, _), self._adviser = self._adviser, None
            adviser.runner.stop()
            adviser.close()


def _sentence(clause: str) -> str:
    return readable(f"{clause[:1].upper()}{clause[1:]}.")
