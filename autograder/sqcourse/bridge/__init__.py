"""Keeps nbgrader's `submitted/`, `autograded/` and `gradebook.db` in step with the ledger."""
