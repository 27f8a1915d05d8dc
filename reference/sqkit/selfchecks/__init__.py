"""The public checks, one module an assignment. Each also declares its tasks and limits."""
