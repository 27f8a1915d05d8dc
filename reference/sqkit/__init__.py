"""The student kit: concepts, distributions and oracles for statistical-query learning.

`x` is a bool array of shape (n, d). `y` holds +1 where the concept is true and -1 elsewhere.
A query `chi(x, y)` returns n values in [0, 1].
"""

from sqkit.arrays import Concept, Labels, PointFunction, Points, Query
from sqkit.concepts import (
    CNF,
    DNF,
    Clause,
    Conjunction,
    DecisionList,
    Literal,
    Parity,
    all_literals,
    signs,
)
from sqkit.distributions import (
    Distribution,
    FiniteDistribution,
    ProductDistribution,
    UniformDistribution,
    error,
)
from sqkit.errors import (
    ArgumentError,
    LearnerError,
    LimitError,
    QueryError,
    SampleTooLarge,
    SQError,
)
from sqkit.examples import ExampleOracle, Sample
from sqkit.grid import (
    Rectangle,
    TableConcept,
    TableQuery,
    all_points,
    from_coordinates,
    to_coordinates,
)
from sqkit.learner import SQLearner
from sqkit.oracles import SimulatedOracle, StatOracle
from sqkit.queries import QueryBatch, correlational, from_slides, query_from_slides, to_slides

__all__ = [
    "CNF",
    "DNF",
    "ArgumentError",
    "Clause",
    "Concept",
    "Conjunction",
    "DecisionList",
    "Distribution",
    "ExampleOracle",
    "FiniteDistribution",
    "Labels",
    "LearnerError",
    "LimitError",
    "Literal",
    "Parity",
    "PointFunction",
    "Points",
    "ProductDistribution",
    "Query",
    "QueryBatch",
    "QueryError",
    "Rectangle",
    "SQError",
    "SQLearner",
    "Sample",
    "SampleTooLarge",
    "SimulatedOracle",
    "StatOracle",
    "TableConcept",
    "TableQuery",
    "UniformDistribution",
    "all_literals",
    "all_points",
    "correlational",
    "error",
    "from_coordinates",
    "from_slides",
    "query_from_slides",
    "signs",
    "to_coordinates",
    "to_slides",
]
