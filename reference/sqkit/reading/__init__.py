"""Reads work as students really hand it in. Self-checks and grading share this code."""
