"""Evidence of copying, for a person to weigh. Nothing here changes a mark or reaches a student."""
