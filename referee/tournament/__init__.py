"""Competitions of many games: schedules, resuming, standings and ratings."""
