"""Assignments of a course's own, for tests."""

import re
import textwrap

from sqcourse.cli import main

STUMPS = {
    "assignments/stumps/settings.toml": 'title = "Decision stumps"\n',
    "assignments/stumps/public.py": '''\
from sqkit import Conjunction, Literal, StatOracle, UniformDistribution
from sqkit.checking import Task

best_literal = Task("best_literal", limits="At most $2d$ queries.")


def finds(answer, rng, d, answers):
    target = Literal(int(rng.integers(d)), bool(rng.integers(2)))
    cube = UniformDistribution(d)
    stat = StatOracle(Conjunction([target]), cube, answers, rng, max_queries=2 * d)
    found = answer(stat, epsilon=0.1)
    assert found == target, f"The target is {target}, and you return {found}."


@best_literal.check
def with_exact_answers(answer, rng):
    """Finds a target that is one literal."""
    finds(answer, rng, 3, "exact")
''',
    "assignments/stumps/hidden.py": '''\
from .public import best_literal, finds


@best_literal.check(points=2)
def with_any_legal_answers(answer, rng):
    """Is right however the oracle errs."""
    for d in (1, 4, 8):
        finds(answer, rng, d, "adversarial")
''',
    "solutions/stumps/model.py": '''\
from sqkit import Literal, StatOracle, all_literals


def best_literal(stat: StatOracle, epsilon: float) -> Literal:
    """A literal that is nearly the best."""
    ### BEGIN SOLUTION
    def error(literal):
        return stat.query(lambda x, y: literal(x) != (y == 1), epsilon / 2)

    return min(all_literals(stat.d), key=error)
    ### END SOLUTION
''',
    "assignments/stumps/handout.md.j2": """\
<% import "macros.md.j2" as h with context %>
<< h.header() >>
<< h.setup() >>

<% call h.task("best_literal") %>
Return a good literal.
<% endcall %>
""",
}
RIGHT = STUMPS["solutions/stumps/model.py"]
WRONG = RIGHT.replace("min(", "max(")


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        data = textwrap.dedent(content).encode() if isinstance(content, str) else content
        (root / name).write_bytes(data)


def edit(root, name, old, new):
    """Replace text in a file. With `old` empty, add to its end."""
    text = (root / name).read_text() if (root / name).exists() else ""
    assert old in text
    write(root, {name: (text.replace(old, new, 1) if old else text + new).encode()})


def start(root, files=STUMPS):
    """A new course, with a fixed seed and the assignment `stumps`."""
    assert main(["init", str(root)]) == 0
    text = re.sub(r'seed = "\w+"', 'seed = "private"', (root / "course.toml").read_text())
    (root / "course.toml").write_text(f"{text}\n[assignments.stumps]\n")
    write(root, files)
    return root
