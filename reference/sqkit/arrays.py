"""The array and callable types that the course's signatures use."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Points: TypeAlias = NDArray[np.bool_]
"""Shape (n, d): one example a row."""

Labels: TypeAlias = NDArray[np.int64]
"""Shape (n,): +1 where the concept is true, -1 where it is false."""

Floats: TypeAlias = NDArray[np.float64]

Concept: TypeAlias = Callable[[Points], NDArray[Any]]
"""Maps n points to n labels."""

Query: TypeAlias = Callable[[Points, Labels], NDArray[Any]]
"""Maps n labelled points to n values in [0, 1]."""

PointFunction: TypeAlias = Callable[[Points], NDArray[Any]]
"""Maps n points to n numbers."""

Seed: TypeAlias = np.random.Generator | int | None
