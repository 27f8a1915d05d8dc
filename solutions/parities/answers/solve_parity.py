import numpy as np

from sqcourse.authoring import right, wrong
from sqkit import Parity, all_points


def echelon(x, odd, *, above=True, labels=True):
    """Eliminates in copies of x and odd, and returns them with the pivots' columns."""
    x, odd, pivots = x.copy(), odd.copy(), []
    for column in range(x.shape[1]):
        top = len(pivots)
        found = [i for i in range(top, len(x)) if x[i, column]]
        if not found:
            continue
        x[[top, found[0]]], odd[[top, found[0]]] = x[[found[0], top]], odd[[found[0], top]]
        for i in range(0 if above else top, len(x)):
            if i != top and x[i, column]:
                x[i] ^= x[top]
                if labels or i < top:
                    odd[i] ^= odd[top]
        pivots.append(column)
    return x, odd, pivots


def read_off(odd, pivots):
    if odd[len(pivots) :].any():
        return None
    return Parity(column for i, column in enumerate(pivots) if odd[i])


@right
def with_python_ints(x, y):
    """Keeps a basis of ints, each reduced by those before it."""
    basis = []
    for row, label in zip(x.tolist(), y.tolist(), strict=True):
        mask, odd = sum(bit << i for i, bit in enumerate(row)), label == 1
        for other, other_odd in basis:
            if mask ^ other < mask:
                mask, odd = mask ^ other, odd ^ other_odd
        if mask:
            basis.append((mask, odd))
        elif odd:
            return None
    chosen = 0
    for mask, odd in sorted(basis):
        if (mask & chosen).bit_count() % 2 != odd:
            chosen |= 1 << (mask.bit_length() - 1)
    return Parity([i for i in range(x.shape[1]) if chosen >> i & 1])


@right
def lists_and_free_variables_on(x, y):
    """Plain lists modulo 2, back substitution, and every free variable set to 1."""
    d = x.shape[1]
    rows = [[*map(int, row), int(label > 0)] for row, label in zip(x, y, strict=True)]
    used = []
    for column in range(d):
        pivot = next((row for row in rows if row[column]), None)
        if pivot:
            rows = [
                [(p + q) % 2 for p, q in zip(row, pivot, strict=True)] if row[column] else row
                for row in rows
                if row is not pivot
            ]
            used.append((column, pivot))
    if any(row[d] for row in rows):
        return None
    bits = [1] * d
    for column, row in reversed(used):
        bits[column] = (row[d] + sum(row[j] * bits[j] for j in range(column + 1, d))) % 2
    return Parity(np.flatnonzero(bits))


@right
def shrinks_the_solution_space(x, y):
    """Keeps one solution and a basis of the differences between solutions."""
    solution, directions = np.zeros(x.shape[1], dtype=int), np.eye(x.shape[1], dtype=int)
    for row, label in zip(x, y, strict=True):
        moves = directions @ row % 2 == 1
        misses = solution @ row % 2 != (label == 1)
        if moves.any():
            first = directions[moves][0]
            solution ^= first * misses
            directions[moves] ^= first
        elif misses:
            return None
    return Parity(set(np.flatnonzero(solution)))


@wrong(caught_by="solves_every_shape", mistake="misreads_equations", misses="elimination")
def slides_encoding(x, y):
    """Takes -1 for an odd sum, as in the ±1 encoding of some slides."""
    return read_off(*echelon(x, y == -1)[1:])


@wrong(caught_by="solves_every_shape", mistake="no_pivot_search", misses="elimination")
def diagonal_pivots(x, y):
    """Never swaps rows."""
    x, odd = x.copy(), y == 1
    pivots = range(min(x.shape))
    for i in pivots:
        for j in range(len(x)):
            if j != i and x[i, i] and x[j, i]:
                x[j] ^= x[i]
                odd[j] ^= odd[i]
    return read_off(odd, pivots)


@wrong(caught_by="solves_every_shape", mistake="no_back_substitution", misses="elimination")
def forward_only(x, y):
    """Reads the solution off a triangular system."""
    return read_off(*echelon(x, y == 1, above=False)[1:])


@wrong(caught_by="solves_every_shape", mistake="labels_left_behind", misses="elimination")
def forgets_the_labels(x, y):
    """The forward pass adds rows and not their labels."""
    return read_off(*echelon(x, y == 1, labels=False)[1:])


@wrong(caught_by="solves_every_shape", mistake="free_variables", edge=True)
def insists_on_full_rank(x, y):
    """Returns None when the solution is not unique."""
    _, odd, pivots = echelon(x, y == 1)
    return read_off(odd, pivots) if len(pivots) == x.shape[1] else None


@wrong(caught_by="solves_every_shape", mistake="free_variables", edge=True)
def row_for_column(x, y):
    """Takes row i to give variable i, though columns were skipped."""
    _, odd, pivots = echelon(x, y == 1)
    return read_off(odd, range(len(pivots)))


@wrong(caught_by="solves_every_shape", mistake="uses_first_rows", misses="elimination")
def square_part(x, y):
    """Solves the first d equations."""
    d = x.shape[1]
    return read_off(*echelon(x[:d], y[:d] == 1)[1:])


@wrong(caught_by="solves_every_shape", mistake="real_arithmetic", misses="elimination")
def least_squares(x, y):
    """Solves over the reals, and reduces modulo 2 at the end."""
    real = np.linalg.lstsq(x.astype(float), (y == 1).astype(float), rcond=None)[0]
    parity = Parity(np.flatnonzero(np.round(real) % 2))
    return parity if (parity(x) == y).all() else None


@wrong(caught_by="none_only_for_contradictions", mistake="misses_contradiction", edge=True)
def never_none(x, y):
    """Ignores the rows that are left over."""
    _, odd, pivots = echelon(x, y == 1)
    return Parity(column for i, column in enumerate(pivots) if odd[i])


@wrong(caught_by="none_only_for_contradictions", mistake="no_rows", edge=True)
def width_from_first_row(x, y):
    """Reads d from x[0]."""
    d = len(x[0])
    return read_off(*echelon(x[:, :d], y == 1)[1:])


@wrong(caught_by="solves_wide_systems", mistake="fails_when_wide", edge=True)
def tries_every_parity(x, y):
    """Lists all 2^d candidates."""
    masks = all_points(x.shape[1])
    fits = (masks.astype(int) @ x.T % 2 == (y == 1)).all(axis=1)
    return Parity(np.flatnonzero(masks[fits.argmax()])) if fits.any() else None


@wrong(caught_by="solves_wide_systems", mistake="fails_when_wide", edge=True)
def packs_into_int64(x, y):
    """Packs each row into a numpy integer, which loses the columns past 64."""
    rows, odd, pivots = x @ (1 << np.arange(x.shape[1])), y == 1, {}
    for column in range(x.shape[1]):
        has = rows >> column & 1 == 1
        fresh = [i for i in np.flatnonzero(has) if i not in pivots]
        if fresh:
            has[fresh[0]] = False
            rows[has] ^= rows[fresh[0]]
            odd[has] ^= odd[fresh[0]]
            pivots[fresh[0]] = column
    if (odd & (rows == 0)).any():
        return None
    return Parity(column for i, column in pivots.items() if odd[i])


@wrong(caught_by="solves_every_shape", mistake="wrong_type", misses="elimination")
def returns_indices(x, y):
    """Returns the variables, not a Parity."""
    _, odd, pivots = echelon(x, y == 1)
    return [column for i, column in enumerate(pivots) if odd[i]]


@wrong(caught_by="solves_wide_systems", mistake="fails_when_wide", edge=True)
def drops_repeats_by_64_columns(x, y):
    """Takes rows with the same label and the same first 64 columns for repeats."""
    first = {
        (row[:64].tobytes(), label): i for i, (row, label) in enumerate(zip(x, y, strict=True))
    }
    kept = np.array(list(first.values()), dtype=int)
    return read_off(*echelon(x[kept], y[kept] == 1)[1:])
