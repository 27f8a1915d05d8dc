"""The offline pages that follow grading: each student's feedback, and the instructor's report."""
