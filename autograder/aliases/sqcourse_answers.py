"""The old home of `sqcourse.authoring.right` and `wrong`."""

from sqcourse.authoring import right, wrong

__all__ = ["right", "wrong"]
