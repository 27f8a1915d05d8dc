"""From an LMS download to `submitted/`: hand-ins, class lists and who is who."""
