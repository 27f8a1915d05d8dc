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
from sqkit.learners import decision_list_learner, threshold_learner
from sqkit.oracles import SimulatedOracle, StatOracle
from sqkit.queries import QueryBatch, correlational, from_slides, query_from_slides, to_slides
from sqkit.tables import Table, read_csv, read_mushroom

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
    "Table",
    "TableConcept",
    "TableQuery",
    "UniformDistribution",
    "all_literals",
    "all_points",
    "correlational",
    "decision_list_learner",
    "error",
    "from_coordinates",
    "from_slides",
    "query_from_slides",
    "read_csv",
    "read_mushroom",
    "signs",
    "threshold_learner",
    "to_coordinates",
    "to_slides",
]
