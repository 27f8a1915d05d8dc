"""Model answers, model proofs and rubrics: one folder an assignment."""
