"""Moves a course from before 2.0.0 into the ledger. Nothing else reads an old format."""
