"""What happened: people, hand-ins, verdicts, marks and exports, as events in `course.db`."""
