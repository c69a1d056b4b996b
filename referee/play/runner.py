"""Runs the games of a scheduler at a venue, several at once. Every command that plays does it here."""

import gc
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import Final

import structlog

from referee.errors import RefereeError
from referee.match.contest import Contest
from referee.net.loop import Loop
from referee.play.game import GameInPlay
from referee.play.interfaces import Fixture, Listener, Policy, Scheduler
from referee.play.recorder import Recorder
from referee.play.venue import Venue
from referee.players.reports import Report
from referee.records.archive import Stored

logger = structlog.get_logger()

_STARTS_AT_ONCE: Final = 32
"""Between so many starts, the games in play get a turn."""
_UNSEEN_WARNING: Final = 1.0
_WARN_EVERY: Final = 10.0


@contextmanager
def stoppable_loop() -> Iterator[Loop]:
    """A loop whose `signal` is set by Ctrl-C and the like."""
    gc.freeze()  # All that has been imported stays, so the collector need not walk it again and again.
    with closing(Loop()) as loop, loop.catching_signals():
        yield loop


class Runner:
    def __init__(
        self,
        loop: Loop,
        scheduler: Scheduler,
        venue: Venue,
        recorder: Recorder,
        policy: Policy,
        listeners: Sequence[Listener] = (),
        with_keys: Callable[[Fixture], Fixture] = lambda fixture: fixture,
    ) -> None:
        """`with_keys` adds the keys of the bots that sign to the terms of a game that is about to start."""
        self.scheduler, self.recorder, self.policy, self.listeners = scheduler, recorder, policy, list(listeners)
        self._loop, self._venue, self._with_keys = loop, venue, with_keys
        self._games: dict[GameInPlay, None] = {}
        self._held: dict[bytes | None, list[GameInPlay]] = {}
        self._resumed: list[GameInPlay] = []
        self._done = self._will_fill = self._in_trouble = False
        self._error: RefereeError | None = None
        self._give_up_at = self._warn_at = 0.0
        self._unseen = loop.unseen

    @property
    def is_done(self) -> bool:
        return self._done

    def run(self, unless: Callable[[], bool] = lambda: False) -> None:
        """Play until the scheduler is finished, the loop gets a signal or `unless` holds, and close the recorder."""
        try:
            self.start()
            self._loop.run_until(lambda: self._done or self._loop.signal or unless(), eager=False)
        finally:
            self.stop()
        if self._error:
            raise self._error

    def start(self) -> None:
        self._unseen = self._loop.unseen
        self._recover()
        self._loop.add_ticker(self._tick)
        self.look_again()

    def stop(self) -> None:
        """Abort the games in play, and store them."""
        self._done = True
        self._loop.remove_ticker(self._tick)
        with ExitStack() as steps:  # Each is taken, in reverse, though another fails.
            steps.callback(self.recorder.close)
            steps.callback(self._abort_games)
            self._venue.wind_down()
        if self.recorder.trouble:
            self.halt(_cannot_write(self.recorder.trouble))

    def look_again(self) -> None:
        """Something has changed that may let a game start."""
        if not self._will_fill:
            self._will_fill = True
            self._loop.soon(self._fill)

    def announce(self, report: Report) -> None:
        # Later, so that a listener's failure is not taken for the game's.
        for listener in self.listeners:
            self._loop.soon(partial(listener.forfeited, report))

    def hold(self, game: GameInPlay) -> None:
        games = self._held.setdefault(game.fixture.seed, [])
        games.append(game)
        if len(games) == game.fixture.sharers:
            del self._held[game.fixture.seed]
            if self.recorder.put_by([each.contest for each in games]):
                for each in games:
                    each.seal_in_set()
            elif self.recorder.trouble:
                self.halt(_cannot_write(self.recorder.trouble))

    def forget(self, game: GameInPlay) -> None:
        del self._games[game]
        self.look_again()

    def halt(self, error: RefereeError) -> None:
        self._error, self._done = self._error or error, True
        self._loop.tick_by(0.0)

    def _abort_games(self) -> None:
        for game in list(self._games):
            game.abort()

    def _recover(self) -> None:
        self._give_up_at = self._loop.now() + self.policy.resume_time
        for contest in self.recorder.take_interrupted():
            if contest.begun and (fixture := self.scheduler.resume(contest)):
                if self.policy.live:
                    logger.info("waiting for the bots of an interrupted game", game=contest.id)
                self._resumed.append(self._play(GameInPlay(self, fixture, contest)))
            else:
                logger.warning("sealing a game that an earlier run left open, as aborted", game=contest.id)
                self.recorder.store(contest, partial(self._stored_late, contest), awaited=True)

    def _stored_late(self, contest: Contest, _: Stored | None) -> None:
        self.scheduler.finished(contest, None)

    def _play(self, game: GameInPlay) -> GameInPlay:
        self._games[game] = None
        game.play(self._venue)
        return game

    def _fill(self) -> None:
        self._will_fill = False
        self._watch_storage()
        for _ in range(_STARTS_AT_ONCE):
            if self._done or self._in_trouble or self._loop.signal:
                return
            fixture = self.scheduler.next_fixture(self._venue, self._loop.now())
            if fixture is None:
                break
            self._play(GameInPlay(self, fixture, self.recorder.create(self._with_keys(fixture))))
        else:
            self.look_again()
        if not any(game.is_seated for game in reversed(self._games)):  # The oldest only wait to be stored.
            self.recorder.hurry()
        if not self._games and self.scheduler.is_finished:
            self._done = True

    def _tick(self, now: float) -> None:
        if not self._done and self.recorder.take_decision(self.scheduler.decide):
            logger.info("entered a decision of the organiser")
        self._fill()
        if self._resumed and now >= self._give_up_at:
            resumed, self._resumed = self._resumed, []
            for game in resumed:
                game.abort_if_deserted()
        if (unseen := self._loop.unseen - self._unseen) >= _UNSEEN_WARNING and now >= self._warn_at:
            self._unseen, self._warn_at = self._loop.unseen, now + _WARN_EVERY
            what = "the referee was stopped, starved or busy, so some times on record may be too short"
            logger.warning(what, seconds=round(unseen, 1))

    def _watch_storage(self) -> None:
        trouble = self.recorder.trouble
        if self._in_trouble != (trouble is not None):
            self._in_trouble = trouble is not None
            if trouble and not self.policy.live:
                self.halt(_cannot_write(trouble))
            for listener in self.listeners:
                listener.storage_changed(trouble)


def _cannot_write(trouble: str) -> RefereeError:
    return RefereeError(f"{trouble}. The games reported so far are safe")
