"""The hidden checks, one module an assignment. They carry the points, and are never released."""
