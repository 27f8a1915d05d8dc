"""From templates and model answers to `source/` and `release/`."""
