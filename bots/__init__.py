"""The built-in bots, and the bot kit that carries a rules engine."""
