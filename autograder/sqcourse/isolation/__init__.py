"""Runs checks on work in a sandbox. A worker loads `nursery` and `serving`, and no check."""
