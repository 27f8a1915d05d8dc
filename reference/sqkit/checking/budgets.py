"""A budget whose formula would give the answer away, as a release knows it: by a few values."""

import json
from pathlib import Path


class Recorded:
    """The values under `name` in the `budgets.json` beside `module`. `hidden` has the formula.

    Each row of that list has a call's arguments, and then its budget.
    """

    def __init__(self, module: str, name: str) -> None:
        rows = json.loads(Path(module).with_name("budgets.json").read_bytes())[name]
        self.name, self.values = name, {tuple(row[:-1]): float(row[-1]) for row in rows}

    def __call__(self, *arguments: float) -> float:
        if arguments not in self.values:
            raise ValueError(f"budgets.json needs a row for {list(arguments)} under {self.name}.")
        return self.values[arguments]
