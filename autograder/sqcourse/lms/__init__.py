"""What each LMS calls its files and columns: one module each, behind the interface in `base`."""

from sqcourse.lms.base import LMS
from sqcourse.lms.blackboard import Blackboard
from sqcourse.lms.brightspace import Brightspace
from sqcourse.lms.canvas import Canvas
from sqcourse.lms.moodle import Moodle
from sqcourse.lms.plain import Plain

__all__ = ["CANVAS", "LMS", "MOODLE", "PLAIN", "SYSTEMS"]

CANVAS, MOODLE, PLAIN = Canvas(), Moodle(), Plain()

SYSTEMS: dict[str, LMS] = {
    each.name: each for each in (MOODLE, Blackboard(), Brightspace(), CANVAS)
}
"""Of two that a file fits equally well, the first is taken. `PLAIN` is for what fits none."""
