"""The built-in assignments: one folder each, with the macros that every handout shares."""
