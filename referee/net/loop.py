"""The event loop, and the time that bots are charged by.

Two rules keep a busy referee from costing a bot its game. Deadlines are judged only after a poll that started after
them, so whatever had arrived in time has been read. And a reply is charged up to the last moment at which it is known
not to have arrived, plus the wait that it ended; never for the time that it lay in our queue.

The clock runs on through the referee's own work, so that a time in a record is true. It stands still only while the
referee is stopped or starved, since its bots may be too. Any long time between two polls is counted as `unseen`.
"""

import select
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Final, NamedTuple, final

TICK: Final = 0.05
_STALL: Final = 0.1
_REST_FOR_A_TICKER: Final = 20e-6
"""Ticks are further apart the more tickers there are, so that no peer can make the loop spend itself on them."""

Ticker = Callable[[float], None]


class TimeSource(NamedTuple):
    monotonic: Callable[[], float] = time.monotonic
    cpu: Callable[[], float] = time.thread_time
    skip: Callable[[float], None] | None = None
    """If given, it is called to move a simulated clock wherever the loop would wait."""


@final
class Loop:
    def __init__(self, source: TimeSource | None = None) -> None:
        self._monotonic, self._cpu, self._skip = source or TimeSource()
        self.unseen = 0.0
        """Seconds in which the referee was too busy, starved or stopped to see when replies came."""
        self.signal: int | None = None
        """The signal that has asked the referee to stop."""
        self._epoll = select.epoll() if hasattr(select, "epoll") else None
        self._poller = self._epoll or select.poll()
        self._handlers: dict[int, Callable[[], None]] = {}
        self._tickers: dict[Ticker, None] = {}
        self._soon: list[Callable[[], None]] = []
        self._downtime = self._earliest_tick = 0.0
        self._woke = self._silent_until = self._heard = self._next_tick = self._monotonic()
        self._waited, self._cpu_at_tick = 0.0, self._cpu()

    def close(self) -> None:
        if self._epoll:
            self._epoll.close()

    def now(self) -> float:
        """Seconds on a clock that stands still while the referee is stopped or starved."""
        return self._monotonic() - self._downtime

    def charge(self, since: float) -> float:
        """How long a reply that is being read now has taken, if it was asked for at `since`."""
        if since >= self._heard:
            return 0.0
        return self._waited + (self._silent_until - since if since < self._silent_until else 0.0)

    def watch(self, descriptor: int, handler: Callable[[], None], *, read: bool = True, write: bool = False) -> None:
        """Call `handler` whenever the descriptor is ready, or broken. It must bear being called when it is not."""
        mask = (select.POLLIN if read else 0) | (select.POLLOUT if write else 0)
        (self._poller.modify if descriptor in self._handlers else self._poller.register)(descriptor, mask)
        self._handlers[descriptor] = handler

    def forget(self, descriptor: int) -> None:
        if self._handlers.pop(descriptor, None):
            self._poller.unregister(descriptor)

    def soon(self, callback: Callable[[], None]) -> None:
        """Call once, after the input that is ready has been handled."""
        self._soon.append(callback)

    def add_ticker(self, ticker: Ticker) -> None:
        """Call at least every `TICK`, with a time up to which all input has been read."""
        self._tickers[ticker] = None

    def remove_ticker(self, ticker: Ticker) -> None:
        self._tickers.pop(ticker, None)

    def tick_by(self, moment: float) -> None:
        """Bring the next tick forward. Each tick forgets this, so a ticker that still waits says it again."""
        if moment < self._next_tick:
            self._next_tick = max(moment, self._earliest_tick)

    def run_until(self, done: Callable[[], object], *, eager: bool = True) -> None:
        """Unless `eager`, `done` is not asked after a round of input alone, and so may be seen a `TICK` late."""
        handlers, monotonic, may_be_done = self._handlers, self._monotonic, True
        while not (may_be_done and done()):
            started = monotonic()
            timeout = 0.0 if self._soon else max(0.0, self._next_tick + self._downtime - started)
            ready = self._poll(timeout)
            woke = monotonic()
            if (stall := woke - self._woke - timeout - _STALL) > 0:
                self._note_stall(stall)
                ready, woke = self._poll(0.0), monotonic()
            self._woke, self._waited = woke, min(woke - started, timeout)
            started -= self._downtime
            self._silent_until, self._heard = self._heard, started + self._waited
            for descriptor, _ in ready:
                if (handler := handlers.get(descriptor)) is not None:
                    handler()
            may_be_done = eager or len(self._soon) > 0 or started >= self._next_tick
            if self._soon:
                self._call_soon()
            if started >= self._next_tick:
                self._next_tick, self._cpu_at_tick = started + TICK, self._cpu()
                self._earliest_tick = started + min(TICK, _REST_FOR_A_TICKER * len(self._tickers))
                for ticker in list(self._tickers):
                    if ticker in self._tickers:
                        ticker(started)

    @contextmanager
    def catching_signals(self) -> Iterator[None]:
        """Let Ctrl-C, SIGTERM and SIGHUP set `signal`, so that the referee stops between two steps and not in one."""

        def note(number: int, _: object) -> None:
            self.signal = number

        numbers = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
            numbers.append(signal.SIGHUP)
        previous = {number: signal.signal(number, note) for number in numbers}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    def _call_soon(self) -> None:
        """If one raises, the rest stay queued: whoever winds down may be waiting for them."""
        callbacks, self._soon, called = self._soon, [], 0
        try:
            for callback in callbacks:
                called += 1
                callback()
        except BaseException:
            self._soon = callbacks[called:] + self._soon
            raise

    def _note_stall(self, stall: float) -> None:
        cpu = self._cpu()
        self.unseen += stall + _STALL
        self._downtime += max(0.0, stall - (cpu - self._cpu_at_tick))
        self._cpu_at_tick = cpu
        # ZeroMQ's thread may have been stopped with us: let it deliver before anything is judged.
        (self._skip or time.sleep)(0.01)

    def _poll(self, timeout: float) -> list[tuple[int, int]]:
        if self._skip is not None:
            self._skip(timeout)
            timeout = 0.0
        if self._epoll is None:
            return self._poller.poll(timeout * 1000)
        return self._epoll.poll(timeout, len(self._handlers) + 1)
