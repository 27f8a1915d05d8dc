"""From an LMS download to an LMS upload: hand-ins, rosters and sheets of marks."""
