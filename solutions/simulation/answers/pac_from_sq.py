import itertools
import math

from sqcourse.authoring import right, wrong
from sqkit import Conjunction, SimulatedOracle

from ..model import estimate_query


def batch_size(tau, delta):
    return math.ceil(math.log(2 / delta) / (2 * tau**2))


def fresh(examples, each):
    return SimulatedOracle(examples.d, lambda chi, tau: estimate_query(examples, chi, tau, each))


def limits(learner, examples, epsilon):
    return learner.max_queries(examples.d, epsilon), learner.min_tolerance(examples.d, epsilon)


@right
def never_asks_for_m(learner, examples, epsilon, delta):
    """Query j gets delta / (j (j + 1)), and those add up to delta."""
    shares = (delta / (j * (j + 1)) for j in itertools.count(1))

    def answer(chi, tau):
        return estimate_query(examples, chi, tau, next(shares))

    return learner(SimulatedOracle(examples.d, answer), epsilon)


@right
def batches_in_advance(learner, examples, epsilon, delta):
    """Draws all M samples first, at the smallest tolerance."""
    most, tau = limits(learner, examples, epsilon)
    batches = [examples.draw(batch_size(tau, delta / most)) for _ in range(most)]
    return learner(SimulatedOracle(examples.d, lambda chi, _: batches.pop().mean(chi)), epsilon)


@right
def own_oracle(learner, examples, epsilon, delta):
    """An oracle class of its own, and the hypothesis wrapped in a function."""
    each = delta / learner.max_queries(examples.d, epsilon)

    class Oracle:
        d = examples.d

        def query(self, chi, tau):
            return examples.draw(batch_size(tau, each)).mean(chi)

    hypothesis = learner(Oracle(), epsilon)
    return lambda x: hypothesis(x)


@right
def half_of_epsilon(learner, examples, epsilon, delta):
    """Asks the learner for more accuracy than it needs."""
    each = delta / learner.max_queries(examples.d, epsilon / 2)
    return learner(fresh(examples, each), epsilon / 2)


@right
def exactly_the_budget(learner, examples, epsilon, delta):
    """Shares all that it may draw among the M queries."""
    most, tau = limits(learner, examples, epsilon)
    m = int(64 * math.log(4 * most / delta) / tau**2)
    return learner(SimulatedOracle(examples.d, lambda chi, _: examples.draw(m).mean(chi)), epsilon)


@wrong(caught_by="pac_fails_at_most_delta", mistake="no_union_bound", misses="union_bound")
def no_union_bound(learner, examples, epsilon, delta):
    """Gives each query all of delta, as on slide 9."""
    return learner(fresh(examples, delta), epsilon)


@wrong(caught_by="pac_fails_at_most_delta", mistake="no_union_bound", misses="union_bound")
def guesses_m(learner, examples, epsilon, delta):
    """Takes every learner to ask 2d queries."""
    return learner(fresh(examples, delta / (2 * examples.d)), epsilon)


@wrong(caught_by="pac_fails_at_most_delta", mistake="constant_too_small", misses="enough_examples")
def common_logarithm(learner, examples, epsilon, delta):
    """A right union bound, with log10 in the size."""
    log = math.log10(2 * learner.max_queries(examples.d, epsilon) / delta)

    def answer(chi, tau):
        return examples.draw(math.ceil(log / (2 * tau**2))).mean(chi)

    return learner(SimulatedOracle(examples.d, answer), epsilon)


@wrong(caught_by="pac_survives_adaptive_queries", mistake="reuses_sample", misses="fresh_samples")
def one_sample(learner, examples, epsilon, delta):
    """A union bound over M queries, on a sample that they all share."""
    most, tau = limits(learner, examples, epsilon)
    sample = examples.draw(batch_size(tau, delta / most))
    return learner(SimulatedOracle(examples.d, lambda chi, _: sample.mean(chi)), epsilon)


@wrong(caught_by="pac_serves_any_learner", mistake="ignores_query_tolerance", edge=True)
def size_from_the_first_query(learner, examples, epsilon, delta):
    """Works out the size once."""
    each, sizes = delta / learner.max_queries(examples.d, epsilon), []

    def answer(chi, tau):
        if not sizes:
            sizes.append(batch_size(tau, each))
        return examples.draw(sizes[0]).mean(chi)

    return learner(SimulatedOracle(examples.d, answer), epsilon)


@wrong(caught_by="pac_serves_any_learner", mistake="too_few_for_tau", misses="enough_examples")
def epsilon_for_tau(learner, examples, epsilon, delta):
    """Answers every query to within epsilon."""
    m = batch_size(epsilon, delta / learner.max_queries(examples.d, epsilon))
    return learner(SimulatedOracle(examples.d, lambda chi, _: examples.draw(m).mean(chi)), epsilon)


@wrong(caught_by="pac_serves_any_learner", mistake="wrong_epsilon", misses="union_bound")
def epsilon_and_delta_swapped(learner, examples, epsilon, delta):
    """Shares out epsilon, and runs the learner at delta."""
    return learner(fresh(examples, epsilon / learner.max_queries(examples.d, delta)), delta)


@wrong(caught_by="pac_serves_any_learner", mistake="ignores_learner", misses="average")
def ignores_the_learner(learner, examples, epsilon, delta):
    """Memorises the positive examples of one sample."""
    sample = examples.draw(batch_size(epsilon, delta))
    positives = {row.tobytes() for row in sample.points[sample.labels == 1]}
    return lambda x: [1 if row.tobytes() in positives else -1 for row in x]


@wrong(caught_by="pac_runs_real_learners", mistake="ignores_learner", misses="average")
def constant_hypothesis(learner, examples, epsilon, delta):
    """Draws nothing, so it is within any budget."""
    return Conjunction([])


@wrong(caught_by="pac_serves_any_learner", mistake="wrong_type", misses="average")
def forgets_to_return(learner, examples, epsilon, delta):
    """Runs the learner, and drops its hypothesis."""
    learner(fresh(examples, delta / learner.max_queries(examples.d, epsilon)), epsilon)


@wrong(caught_by="pac_runs_real_learners", mistake="bad_argument", misses="average")
def m_for_d(learner, examples, epsilon, delta):
    """Builds the oracle with the number of queries in place of the dimension."""
    most = learner.max_queries(examples.d, epsilon)
    stat = SimulatedOracle(most, lambda chi, tau: estimate_query(examples, chi, tau, delta / most))
    return learner(stat, epsilon)


@wrong(caught_by="pac_within_budget", mistake="too_fast_in_d", edge=True)
def shares_out_tau(learner, examples, epsilon, delta):
    """Accurate, but divides the tolerance by M as well."""
    most = learner.max_queries(examples.d, epsilon)

    def answer(chi, tau):
        return estimate_query(examples, chi, tau / most, delta / most)

    return learner(SimulatedOracle(examples.d, answer), epsilon)


@wrong(caught_by="pac_within_budget", mistake="too_fast_in_d", edge=True)
def the_total_for_each_query(learner, examples, epsilon, delta):
    """Accurate, but draws the whole run's examples every time."""
    most, tau = limits(learner, examples, epsilon)
    m = most * batch_size(tau, delta / most)
    return learner(SimulatedOracle(examples.d, lambda chi, _: examples.draw(m).mean(chi)), epsilon)


@wrong(caught_by="pac_fails_at_most_delta", mistake="crash", misses="union_bound")
def delta_to_the_power_m(learner, examples, epsilon, delta):
    """Raises delta to the power M, which underflows to 0."""
    return learner(fresh(examples, delta ** learner.max_queries(examples.d, epsilon)), epsilon)


@wrong(caught_by="pac_serves_any_learner", mistake="mixes_up_queries", edge=True)
def remembers_by_name(learner, examples, epsilon, delta):
    """Two functions from one def are taken for one query."""
    most, finest = limits(learner, examples, epsilon)
    known = {}

    def answer(chi, tau):
        value = estimate_query(examples, chi, finest, delta / most)
        return known.setdefault(chi.__name__, value) if hasattr(chi, "__name__") else value

    return learner(SimulatedOracle(examples.d, answer), epsilon)


@wrong(caught_by="pac_survives_adaptive_queries", mistake="reuses_sample", misses="fresh_samples")
def new_sample_now_and_then(learner, examples, epsilon, delta):
    """Draws again only after 80 queries."""
    most, tau = limits(learner, examples, epsilon)
    size = batch_size(tau, delta / most)
    samples = (each for _ in range(most) for each in [examples.draw(size)] * 80)
    return learner(SimulatedOracle(examples.d, lambda chi, _: next(samples).mean(chi)), epsilon)


@wrong(caught_by="pac_survives_adaptive_queries", mistake="reuses_sample", misses="fresh_samples")
def one_large_sample(learner, examples, epsilon, delta):
    """Ten times the size, shared by all the queries."""
    most, tau = limits(learner, examples, epsilon)
    sample = examples.draw(10 * batch_size(tau, delta / most))
    return learner(SimulatedOracle(examples.d, lambda chi, _: sample.mean(chi)), epsilon)


@wrong(caught_by="pac_fails_at_most_delta", mistake="answers_not_sure_enough", misses="union_bound")
def a_twentieth_each(learner, examples, epsilon, delta):
    """Part of a union bound: enough for 20 queries."""
    return learner(fresh(examples, delta / min(limits(learner, examples, epsilon)[0], 20)), epsilon)
