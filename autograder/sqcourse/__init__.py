"""The instructor's package: one room for each step of a term. docs/architecture.md has the plan."""
