"""The instructor's package. This file imports nothing, as a sandboxed worker loads it too."""
