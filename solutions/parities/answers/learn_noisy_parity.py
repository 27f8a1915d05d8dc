import math

import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import Parity, all_points, to_coordinates
from sqkit.fourier import nth_parity, walsh_hadamard

from ..model import solve_parity


def size(examples, a, delta, eta, power=None):
    """The handout's n. `power` replaces the exponent of s in beta squared."""
    b, squared = examples.d // a, (1 - 2 * eta) ** (power or 2**a)
    return 2 ** (a - 1) * (math.ceil(4 * math.log(a * 2**b / delta) / squared) + 2**b)


def pairs(keys):
    order = np.argsort(keys.astype(np.uint16), kind="stable")
    sizes = np.bincount(keys)
    ends = np.flatnonzero((np.arange(len(keys)) - np.repeat(sizes.cumsum() - sizes, sizes)) % 2)
    return order[ends - 1], order[ends]


def one_block(x, y, a, kept, sign=-1, pick=np.argmin):
    b = x.shape[1] // a
    blocks = to_coordinates(x, b)
    for other in range(a):
        if other != kept:
            i, j = pairs(blocks[:, other])
            blocks, y = blocks[i] ^ blocks[j], sign * y[i] * y[j]
    votes = np.bincount(blocks[:, kept], weights=y, minlength=2**b)
    return [kept * b + i for i in nth_parity(pick(walsh_hadamard(votes)), b).indices]


def bkw(x, y, a, **how):
    return Parity(i for kept in range(a) for i in one_block(x, y, a, kept, **how))


@right
def fresh_sample_for_each_block(examples, a, delta, eta):
    """Draws a times, and multiplies labels in place of adding bits."""
    n = size(examples, a, delta, eta)
    return Parity(i for kept in range(a) for i in one_block(*examples.draw(n).rows(), a, kept))


@right
def with_dictionaries(examples, a, delta, eta):
    """Pairs rows as they arrive, and scores every candidate for a block directly."""
    b = examples.d // a
    x, y = examples.draw(float(size(examples, a, delta, eta))).rows()
    drawn = (2 * to_coordinates(x, examples.d)[:, 0] + (y == 1)).tolist()
    shifts, cube, mask = [1 + b * (a - 1 - k) for k in range(a)], all_points(b), []
    for kept in shifts:
        rows = drawn
        for shift in set(shifts) - {kept}:
            waiting, sums = {}, []
            for row in rows:
                key = row >> shift & 2**b - 1
                if key in waiting:
                    sums.append(row ^ waiting.pop(key))
                else:
                    waiting[key] = row
            rows = sums
        votes = [0] * 2**b
        for row in rows:
            votes[row >> kept] += 1 if row & 1 else -1
        mask.extend(cube[np.argmax((cube.astype(int) @ cube.T % 2) @ votes)])
    return Parity(np.flatnonzero(mask))


@right
def likelihood_when_small(examples, a, delta, eta):
    """Uses the whole budget. Up to 12 variables it takes the best of all parities, by counts."""
    sample = examples.draw(8 * size(examples, a, delta, eta))
    if examples.d > 12:
        return bkw(*sample.rows(), a)
    numbers = to_coordinates(sample.points, examples.d)[:, 0]
    votes = np.bincount(numbers, sample.labels * sample.counts, 2**examples.d)
    return nth_parity(walsh_hadamard(votes).argmin(), examples.d)


@right
def far_fewer_examples(examples, a, delta, eta):
    """Up to 16 variables it treats them as one block, so that no signal is lost."""
    blocks = 1 if examples.d <= 16 else a
    b = examples.d // blocks
    n = size(examples, blocks, delta, eta) - (2**b if blocks == 1 else 0)  # no row is dropped
    return bkw(*examples.draw(n).rows(), blocks)


@wrong(caught_by="finds_the_noisy_target", mistake="wrong_decoding", misses="cancel_and_vote")
def least_agreement(examples, a, delta, eta):
    """Misses the minus sign between the transform and a parity's labels."""
    return bkw(*examples.draw(size(examples, a, delta, eta)).rows(), a, pick=np.argmax)


@wrong(caught_by="finds_the_noisy_target", mistake="wrong_cancelling", misses="cancel_and_vote")
def multiplies_labels(examples, a, delta, eta):
    """Labels a sum by y·y', which is right only where true is -1."""
    return bkw(*examples.draw(size(examples, a, delta, eta)).rows(), a, sign=1)


@wrong(caught_by="finds_the_noisy_target", mistake="wrong_cancelling", misses="cancel_and_vote")
def first_block_only(examples, a, delta, eta):
    """Stops after one block."""
    return Parity(one_block(*examples.draw(size(examples, a, delta, eta)).rows(), a, 0))


@wrong(caught_by="finds_the_noisy_target", mistake="ignores_counts", misses="cancel_and_vote")
def stored_rows(examples, a, delta, eta):
    """Uses each stored row once."""
    sample = examples.draw(size(examples, a, delta, eta))
    return bkw(sample.points, sample.labels, a)


@wrong(caught_by="finds_the_noisy_target", mistake="trusts_single_labels", misses="cancel_and_vote")
def eliminates(examples, a, delta, eta):
    """Solves the noisy equations as they stand."""
    sample = examples.draw(size(examples, a, delta, eta))
    return solve_parity(sample.points, sample.labels)


@wrong(caught_by="finds_the_noisy_target", mistake="sample_too_small", misses="enough_votes")
def bias_stays(examples, a, delta, eta):
    """Takes beta to be s, as if adding examples added no noise."""
    return bkw(*examples.draw(size(examples, a, delta, eta, power=2)).rows(), a)


@wrong(caught_by="finds_the_noisy_target", mistake="sample_too_small", misses="enough_votes")
def bias_not_squared(examples, a, delta, eta):
    """Divides by beta, not by its square."""
    return bkw(*examples.draw(size(examples, a, delta, eta, power=2 ** (a - 1))).rows(), a)


@wrong(caught_by="finds_the_noisy_target", mistake="sample_too_small", misses="enough_votes")
def no_halving(examples, a, delta, eta):
    """Draws only what the last round needs."""
    return bkw(*examples.draw(size(examples, a, delta, eta) // 2 ** (a - 1)).rows(), a)


@wrong(caught_by="noisy_as_sure_as_delta", mistake="sample_too_small", misses="enough_votes")
def fixed_confidence(examples, a, delta, eta):
    """Always uses delta = 10^-6."""
    return bkw(*examples.draw(size(examples, a, 1e-6, eta)).rows(), a)


@wrong(caught_by="few_noisy_examples", mistake="too_fast_in_s", edge=True)
def one_round_too_many(examples, a, delta, eta):
    """Takes beta to be s^(2^a)."""
    return bkw(*examples.draw(size(examples, a, delta, eta, power=2 ** (a + 1))).rows(), a)


@wrong(caught_by="few_noisy_examples", mistake="constant_too_large", edge=True)
def ten_times(examples, a, delta, eta):
    """Ten times n, to be safe."""
    return bkw(*examples.draw(10 * size(examples, a, delta, eta)).rows(), a)


def votes_needed(examples, a, delta, eta, constant=4):
    log = math.log(a * 2 ** (examples.d // a) / delta)
    return math.ceil(constant * log / (1 - 2 * eta) ** 2**a)


@wrong(caught_by="finds_the_noisy_target", mistake="sample_too_small", edge=True)
def no_spare_rows(examples, a, delta, eta):
    """Allows 2b in place of 2^b for the odd rows out."""
    n = 2 ** (a - 1) * (votes_needed(examples, a, delta, eta) + 2 * (examples.d // a))
    return bkw(*examples.draw(n).rows(), a)


@wrong(caught_by="finds_the_noisy_target", mistake="sample_too_small", edge=True)
def xor_for_plus(examples, a, delta, eta):
    """Combines the two terms of n with ^, so that they can cancel."""
    n = 2 ** (a - 1) * (votes_needed(examples, a, delta, eta) ^ 2 ** (examples.d // a))
    return bkw(*examples.draw(n).rows(), a)


@wrong(caught_by="noisy_as_sure_as_delta", mistake="sample_too_small", edge=True)
def three_for_four(examples, a, delta, eta):
    """Shaves the constant in n."""
    n = 2 ** (a - 1) * (votes_needed(examples, a, delta, eta, 3) + 2 ** (examples.d // a))
    return bkw(*examples.draw(n).rows(), a)


@wrong(caught_by="noisy_as_sure_as_delta", mistake="sample_too_small", misses="enough_votes")
def no_union_over_parities(examples, a, delta, eta):
    """Leaves the 2^b candidates of a block out of the logarithm."""
    b = examples.d // a
    votes = math.ceil(4 * math.log(a / delta) / (1 - 2 * eta) ** 2**a)
    return bkw(*examples.draw(2 ** (a - 1) * (votes + 2**b)).rows(), a)


@wrong(caught_by="noisy_as_sure_as_delta", mistake="sample_too_small", edge=True)
def one_round_forgotten(examples, a, delta, eta):
    """Allows for at most two halvings of the rows."""
    n = min(2 ** (a - 1), 4) * (votes_needed(examples, a, delta, eta) + 2 ** (examples.d // a))
    return bkw(*examples.draw(n).rows(), a)


@wrong(caught_by="few_noisy_examples", mistake="constant_too_large", edge=True)
def three_to_the_b(examples, a, delta, eta):
    """Allows 3^b for the odd rows out, which is most of the sample when there is no noise."""
    n = 2 ** (a - 1) * (votes_needed(examples, a, delta, eta) + 3 ** (examples.d // a))
    return bkw(*examples.draw(n).rows(), a)


@wrong(caught_by="finds_the_noisy_target", mistake="trusts_single_labels", edge=True)
def only_positives_vote(examples, a, delta, eta):
    """Gives negative rows no vote, so that under noise the empty parity always loses."""
    x, y = examples.draw(size(examples, a, delta, eta)).rows()
    return bkw(x, (y == 1) * 1.0, a) if a == 1 else bkw(x, y, a)


@wrong(caught_by="finds_the_noisy_target", mistake="crash", misses="enough_votes")
def remainder_for_product(examples, a, delta, eta):
    """Has a % 2^b for a * 2^b, which is 0 for two blocks of one variable."""
    b = examples.d // a
    votes = math.ceil(4 * math.log(a % 2**b / delta) / (1 - 2 * eta) ** 2**a)
    return bkw(*examples.draw(2 ** (a - 1) * (votes + 2**b)).rows(), a)


@wrong(caught_by="finds_the_noisy_target", mistake="wrong_cancelling", edge=True)
def pairs_across_groups(examples, a, delta, eta):
    """Pairs places 0 and 1, 2 and 3 of the whole sorted list, and not of each group."""
    x, labels = examples.draw(size(examples, a, delta, eta)).rows()
    b, found = examples.d // a, []
    for kept in range(a):
        blocks, y = to_coordinates(x, b), labels
        for other in set(range(a)) - {kept}:
            order = np.argsort(blocks[:, other], kind="stable")
            i, j = order[:-1:2], order[1::2]
            blocks, y = blocks[i] ^ blocks[j], -y[i] * y[j]
        votes = np.bincount(blocks[:, kept], weights=y, minlength=2**b)
        found += [kept * b + i for i in nth_parity(walsh_hadamard(votes).argmin(), b).indices]
    return Parity(found)


@wrong(caught_by="noisy_as_sure_as_delta", mistake="sample_too_small", edge=True)
def thirty_spare_without_noise(examples, a, delta, eta):
    """With no noise it eliminates on d + 30 examples, whatever delta is."""
    if eta == 0:
        return solve_parity(*examples.draw(examples.d + 30).rows())
    return bkw(*examples.draw(size(examples, a, delta, eta)).rows(), a)
