"""The paper quiz: questions on each student's own code, with a key from running it."""
