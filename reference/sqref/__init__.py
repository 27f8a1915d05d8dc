"""The reference library: the course's learners and reductions, with tight constants."""

from sqkit.learners import decision_list_learner, threshold_learner
from sqref import bounds
from sqref.conjunctions import (
    conjunction_learner,
    harmful_literals,
    learn_conjunction,
    learn_conjunction_by_significance,
    learn_noisy_conjunction,
    lecture_conjunction_learner,
    significant_literals,
)
from sqref.estimates import decompose, estimate_noisy_query, estimate_query, estimate_with_guess
from sqref.grids import additive_grid, noise_grid
from sqref.kcnf import kcnf_learner
from sqref.planning import ExampleLearner, Plan, from_sq, plan
from sqref.rectangles import rectangle_learner
from sqref.selection import select_hypothesis, true_error
from sqref.simulation import pac_from_sq, rcn_from_sq, simulate
from sqref.unknown_noise import rcn_from_sq_unknown_noise

__all__ = [
    "ExampleLearner",
    "Plan",
    "additive_grid",
    "bounds",
    "conjunction_learner",
    "decision_list_learner",
    "decompose",
    "estimate_noisy_query",
    "estimate_query",
    "estimate_with_guess",
    "from_sq",
    "harmful_literals",
    "kcnf_learner",
    "learn_conjunction",
    "learn_conjunction_by_significance",
    "learn_noisy_conjunction",
    "lecture_conjunction_learner",
    "noise_grid",
    "pac_from_sq",
    "plan",
    "rcn_from_sq",
    "rcn_from_sq_unknown_noise",
    "rectangle_learner",
    "select_hypothesis",
    "significant_literals",
    "simulate",
    "threshold_learner",
    "true_error",
]
