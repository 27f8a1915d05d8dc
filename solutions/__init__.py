"""Model answers, model proofs, rubrics and known answers: one folder an assignment."""
