"""The built-in bots, and the bot kit that carries a rules engine. The names below are public; see docs/bots.md."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bots.engine_kit import Decision, run_engine_bot
else:
    # `referee --help` imports this package for `new-bot`, and should not wait for the engine.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'bots' has no attribute {name!r}")
        from bots import engine_kit

        return getattr(engine_kit, name)


__all__ = ["Decision", "run_engine_bot"]
