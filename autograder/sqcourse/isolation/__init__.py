"""Runs checks on work in a sandbox. A worker loads `fork_server` and `serving`, and no check."""
