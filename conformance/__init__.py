"""Checks for games and engines that other people write."""
