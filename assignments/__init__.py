"""The handouts: one folder an assignment, with shared macros and the page style."""
