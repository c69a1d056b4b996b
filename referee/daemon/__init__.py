"""`referee serve`: remote bots, the lobby that seats them, and the feed for spectators."""
