"""The reference library: the course's learners and reductions, with tight constants."""

from sqkit.dnf_search import search_three_term_dnf
from sqkit.learners import decision_list_learner, threshold_learner
from sqref import bounds, pac_bounds
from sqref.attacks import (
    break_averaging,
    break_conditional,
    break_loose_tolerance,
    break_no_union_bound,
    break_reused_sample,
    break_wrong_rate,
    convict,
)
from sqref.conjunctions import (
    conjunction_learner,
    harmful_literals,
    learn_conjunction,
    learn_conjunction_by_significance,
    lecture_conjunction_learner,
    significant_literals,
)
from sqref.estimates import decompose, estimate_noisy_query, estimate_query, estimate_with_guess
from sqref.frugal import (
    learn_from_one_sample,
    learn_frugally,
    learn_noisy_conjunction,
    learn_with_search,
    passes_test,
)
from sqref.grids import additive_grid, noise_grid
from sqref.kcnf import kcnf_learner
from sqref.pac import (
    dnf_to_cnf,
    eliminate,
    eliminate_clauses,
    learn_kcnf,
    learn_three_term_dnf,
    learn_three_term_dnf_properly,
    pac_conjunction,
    pac_rectangle,
    tightest_rectangle,
)
from sqref.pac_bounds import occam_size, three_term_sizes
from sqref.parities import bkw_size, learn_noisy_parity, learn_parity, parity_size, solve_parity
from sqref.parities_adversary import (
    count_ruled_out,
    parity_adversary,
    queries_forced,
    success_bound,
)
from sqref.planning import ExampleLearner, Plan, from_sq, plan
from sqref.rectangles import rectangle_learner
from sqref.selection import select_hypothesis, true_error
from sqref.simulation import pac_from_sq, rcn_from_sq, simulate
from sqref.unknown_noise import rcn_from_sq_unknown_noise

__all__ = [
    "ExampleLearner",
    "Plan",
    "additive_grid",
    "bkw_size",
    "bounds",
    "break_averaging",
    "break_conditional",
    "break_loose_tolerance",
    "break_no_union_bound",
    "break_reused_sample",
    "break_wrong_rate",
    "conjunction_learner",
    "convict",
    "count_ruled_out",
    "decision_list_learner",
    "decompose",
    "dnf_to_cnf",
    "eliminate",
    "eliminate_clauses",
    "estimate_noisy_query",
    "estimate_query",
    "estimate_with_guess",
    "from_sq",
    "harmful_literals",
    "kcnf_learner",
    "learn_conjunction",
    "learn_conjunction_by_significance",
    "learn_from_one_sample",
    "learn_frugally",
    "learn_kcnf",
    "learn_noisy_conjunction",
    "learn_noisy_parity",
    "learn_parity",
    "learn_three_term_dnf",
    "learn_three_term_dnf_properly",
    "learn_with_search",
    "lecture_conjunction_learner",
    "noise_grid",
    "occam_size",
    "pac_bounds",
    "pac_conjunction",
    "pac_from_sq",
    "pac_rectangle",
    "parity_adversary",
    "parity_size",
    "passes_test",
    "plan",
    "queries_forced",
    "rcn_from_sq",
    "rcn_from_sq_unknown_noise",
    "rectangle_learner",
    "search_three_term_dnf",
    "select_hypothesis",
    "significant_literals",
    "simulate",
    "solve_parity",
    "success_bound",
    "three_term_sizes",
    "threshold_learner",
    "tightest_rectangle",
    "true_error",
]
