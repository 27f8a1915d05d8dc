"""Marking by hand: the desk that a team shares, and the same marks as a CSV."""
