from referee.cli.common import warn_of_broken_plugins


def games() -> None:
    """List the games, with their designers, player counts and options."""
    from referee.games.registry import game_class, game_names
    from referee.wording import listing, printable

    warn_of_broken_plugins()
    blocks = []
    for rules in map(game_class, game_names()):
        counts = f"{listing(sorted(rules.player_counts))} (default {rules.player_counts[0]})"
        options = {"players": counts, **rules.option_help}
        width = max(map(len, options))
        lines = [f"{rules.name}, designed by {rules.designer}"]
        lines += [f"  {key:{width}}  {text}" for key, text in options.items()]
        blocks.append("\n".join(map(printable, lines)))
    print("\n\n".join(blocks))
