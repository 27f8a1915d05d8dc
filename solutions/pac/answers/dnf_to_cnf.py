from itertools import combinations, product, zip_longest

from sqcourse.authoring import right, wrong
from sqkit import CNF, Literal


@right
def one_term_at_a_time(dnf):
    """Folds each term in, and drops clauses that are always true."""
    clauses = {frozenset()}
    for term in dnf.terms:
        clauses = {clause | {e} for clause in clauses for e in term.literals if ~e not in clause}
    return CNF(clauses)


@right
def padded_to_three(dnf):
    """Pads with contradictory terms, and then uses three loops."""
    terms = [list(term) for term in dnf.terms]
    terms += [[Literal(0), ~Literal(0)]] * (3 - len(terms))
    return CNF([[a, b, c] for a in terms[0] for b in terms[1] for c in terms[2]])


@right
def every_implied_clause(dnf):
    """Keeps each short clause that shares a literal with every term."""
    literals = {each for term in dnf.terms for each in term}
    candidates = (set(c) for width in range(4) for c in combinations(literals, width))
    return CNF(c for c in candidates if all(c & term.literals for term in dnf.terms))


@wrong(caught_by="converts_three_terms", mistake="copies_terms", misses="distributive_law")
def swaps_the_operators(dnf):
    """Turns each term into a clause."""
    return CNF(dnf.terms)


@wrong(caught_by="converts_three_terms", mistake="copies_terms", misses="distributive_law")
def de_morgan(dnf):
    """Returns the negation."""
    return CNF([~each for each in term] for term in dnf.terms)


@wrong(caught_by="converts_three_terms", mistake="missing_clauses", misses="distributive_law")
def zip_for_product(dnf):
    """Pairs the literals off by position."""
    return CNF([each for each in row if each] for row in zip_longest(*dnf.terms))


@wrong(caught_by="converts_three_terms", mistake="drops_signs", misses="distributive_law")
def indices_only(dnf):
    """Rebuilds each literal from its index."""
    return CNF([Literal(each.index) for each in choice] for choice in product(*dnf.terms))


@wrong(caught_by="converts_three_terms", mistake="clause_too_wide", misses="distributive_law")
def truth_table(dnf):
    """Rules out each falsifying point with a clause of its own."""
    used = sorted({each.index for term in dnf.terms for each in term})
    points = ({*map(Literal, used, row)} for row in product([True, False], repeat=len(used)))
    return CNF([~e for e in p] for p in points if not any(t.literals <= p for t in dnf.terms))


@wrong(caught_by="converts_any_terms", mistake="assumes_three_terms", edge=True)
def unpacks_three(dnf):
    """Needs exactly three terms."""
    first, second, third = dnf.terms
    return CNF(product(first, second, third))


@wrong(caught_by="converts_any_terms", mistake="empty_term", edge=True)
def skips_empty_terms(dnf):
    """Takes an empty term for false."""
    return CNF(product(*(term for term in dnf.terms if term.literals)))


@wrong(caught_by="converts_any_terms", mistake="shared_variables", edge=True)
def distinct_variables_only(dnf):
    """Drops each clause that repeats a variable, though x0 or x0 is not always true."""
    return CNF(c for c in product(*dnf.terms) if len({each.index for each in c}) == len(c))


@wrong(caught_by="converts_three_terms", mistake="wrong_type", misses="distributive_law")
def returns_its_argument(dnf):
    """Is equivalent, but no CNF."""
    return dnf
