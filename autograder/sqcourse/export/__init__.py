"""From marks to the sheets and feedback files that an LMS takes back."""
