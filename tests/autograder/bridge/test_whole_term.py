"""A state machine plays a term. After each step, every total is that of a small model.

For a longer run: SQCOURSE_TERMS=300 pytest tests/autograder/bridge/test_whole_term.py
"""

import copy
import io
import os
import re
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from nbgrader.api import Gradebook

from sqcourse.cli import main
from sqcourse.export.nbgrader_plugin import ExportPlugin
from support import lms, sums
from support.courses import marks, submit
from support.killing import killed_at
from support.pages import feedback_file, mark
from support.sums import DOUBLES, NAME, PROOFS, SECTION

STUDENTS = ["ann", "bo", "cy"]
OWNERS = st.sampled_from(["ann", "cy"])
PROOF = st.sampled_from(sorted(PROOFS))
TEXTS = st.sampled_from(["First.", "Second.", "First ."])
WORK = st.tuples(st.sampled_from(sorted(DOUBLES)), TEXTS, TEXTS)
SHARES = st.sampled_from([0, 0.5, 1])
TICKS = st.frozensets(st.sampled_from([1, 2]))
KILL = st.none() | st.sampled_from(range(30))
SETTINGS = {
    "keep": ['"latest"', '"best"'],
    "points": ["{}", "{ proof_one = 8 }"],
    "include": ['["double", "triple", "proof_one", "proof_two"]', '["double", "proof_one"]'],
    "waive": ["[]", '["large"]'],
    "adjust": ["{}", '{ ann = { points = -1, reason = "Why." } }'],
    "extensions": ["{}", "{ ann = 2 }"],
}


@dataclass
class Model:
    """Ann and Bo are a pair, and Cy works alone. A mark is a share, or a set of items."""

    hand_ins: dict = field(default_factory=lambda: {"ann": [], "cy": []})
    graded: dict = field(default_factory=dict)
    marks: dict = field(default_factory=dict)
    weights: dict = field(default_factory=lambda: {p: {1: 0.25, 2: 0.75} for p in PROOFS})
    changed: dict = field(default_factory=lambda: dict.fromkeys(SETTINGS, False))

    def proofs(self):
        points = PROOFS | ({"proof_one": 8} if self.changed["points"] else {})
        return {"proof_one": points["proof_one"]} if self.changed["include"] else points

    def rivals(self, owner):
        return self.hand_ins[owner] if self.changed["keep"] else self.hand_ins[owner][-1:]

    def is_graded(self, owner, work):
        return self.graded.get((owner, work)) == self.proofs()

    def answer(self, owner, work, proof):
        return owner, proof, work[1 + sorted(PROOFS).index(proof)].replace(" ", "")

    def latest(self, owner, proof):
        return self.answer(owner, self.hand_ins[owner][-1][0], proof)

    def can_mark(self, owner, proof):
        latest = self.hand_ins[owner][-1:]
        return latest and self.is_graded(owner, latest[0][0]) and proof in self.proofs()

    def share(self, answer):
        given = self.marks.get(answer)
        if isinstance(given, frozenset):
            return min(1, sum(self.weights[answer[1]][item] for item in given))
        return given

    def total(self, student):
        owner, totals = student.replace("bo", "ann"), []
        for work, day in self.rivals(owner):
            if not self.is_graded(owner, work):
                return None
            points = DOUBLES[work[0]] + (0 if self.changed["include"] else 2)
            if self.changed["waive"] and DOUBLES[work[0]] < 4:
                points += 3
            for proof, most in self.proofs().items():
                points += most * (self.share(self.answer(owner, work, proof)) or 0)
            days = day - (3 if student == "ann" and self.changed["extensions"] else 1)
            points *= 1 - min(max(days, 0), 10) / 10
            totals.append(
                max(points - 1, 0) if student == "ann" and self.changed["adjust"] else points
            )
        return round(max(totals), 3) if totals else None


class Term(RuleBasedStateMachine):
    def __init__(self, built, folders):
        super().__init__()
        self.course = shutil.copytree(built, folders.mktemp("term") / "course")
        self.model, self.day = Model(), 0
        self.head = (self.course / "course.toml").read_text() + 'groups = "pairs.csv"\n'
        (self.course / "pairs.csv").write_text("id,group\nann,1\nbo,1\n")
        (self.course / "course.toml").write_text(self.head)
        self.run("roster", lms.sheet(self.course / "list.csv", [["id"], *zip(STUDENTS)]))

    def run(self, *args, status=0):
        with redirect_stdout(io.StringIO()) as said, redirect_stderr(said):
            found = main([*map(str, args), "--course", str(self.course)])
        assert found == status, said.getvalue()
        return said.getvalue()

    def act(self, kill, action, change):
        """After a kill, each total is as it was or as it will be. Then it is done again."""
        before = copy.deepcopy(self.model)
        change()
        if kill is not None and killed_at(kill, action):
            for student, found in marks(self.course, NAME).items():
                found = None if isinstance(found, str) else round(found, 3)
                assert found in (before.total(student), self.model.total(student))
        action()

    @initialize(work=WORK, best=st.booleans())
    def begin(self, work, best):
        self.collect("ann", work, True, None), self.collect("cy", work, False, None)
        if best:
            self.change_a_setting("keep", False)
        self.grade(None)
        self.take_the_marks_offline()
        self.old_gradebook = (self.course / "gradebook.db").read_bytes()

    def notebook(self, work):
        return sums.notebook(self.course, work[0], proof_one=work[1], proof_two=work[2])

    @precondition(lambda self: self.day < 20)
    @rule(owner=OWNERS, work=WORK, then_grade=st.booleans(), kill=KILL)
    def collect(self, owner, work, then_grade, kill):
        """Both of the pair upload."""
        self.day += 1
        uploaders = ["ann", "bo"] if owner == "ann" else [owner]
        folder = sums.download(
            self.course, **dict.fromkeys(uploaders, (self.notebook(work), self.day))
        )
        self.act(
            kill,
            lambda: self.run("collect", NAME, folder, *sums.TRUSTED),
            lambda: self.model.hand_ins[owner].append((work, self.day)),
        )
        if then_grade:
            self.grade(None)

    @rule(work=WORK, keeps_its_timestamp=st.booleans(), then_grade=st.booleans())
    def mend_by_hand(self, work, keeps_its_timestamp, then_grade):
        file = submit(self.course, "cy", self.notebook(work), NAME)
        if not keeps_its_timestamp:
            file.with_name("timestamp.txt").unlink(missing_ok=True)
        self.model.hand_ins["cy"].append((work, self.model.hand_ins["cy"][-1][1]))
        if then_grade:
            self.grade(None)

    @rule(kill=KILL)
    def grade(self, kill):
        model = self.model
        graded = {(o, work): model.proofs() for o in model.hand_ins for work, _ in model.rivals(o)}
        self.act(kill, lambda: self.run("grade", NAME), lambda: model.graded.update(graded))

    @rule(owner=OWNERS, proof=PROOF, ticks=TICKS, kill=KILL)
    def mark_at_the_desk(self, owner, proof, ticks, kill):
        if self.model.can_mark(owner, proof):
            self.act(
                kill,
                lambda: sums.tick(self.course, self.holder(owner), proof, ticks),
                lambda: self.model.marks.update({self.model.latest(owner, proof): ticks}),
            )

    def holder(self, owner):
        rows = self.run("student", owner)
        return re.search(r"submitted/(\w+)/", rows)[1]

    @rule(owner=OWNERS, proof=PROOF, share=SHARES, later=st.none() | TICKS)
    def mark_in_the_formgrader(self, owner, proof, share, later):
        """The gradebook is copied with the edit in it. A `later` mark outlives that copy."""
        if self.model.can_mark(owner, proof):
            answer, score = self.model.latest(owner, proof), share * self.model.proofs()[proof]
            mark(self.course, self.holder(owner), proof, score=score, assignment=NAME)
            if self.model.share(answer) != share:  # or else it keeps its ticks
                self.model.marks[answer] = share
            self.old_gradebook = (self.course / "gradebook.db").read_bytes()
            if later is not None:
                self.mark_at_the_desk(owner, proof, later, None)
                self.put_an_old_gradebook_back()

    @rule(proof=PROOF, weight=st.sampled_from([0, 0.25, 0.125]), kill=KILL)
    def edit_a_rubric(self, proof, weight, kill):
        if most := self.model.proofs().get(proof):
            weights = {1: weight, 2: 0.75}
            items = [{"id": n, "text": "So.", "points": w * most} for n, w in weights.items()]

            def edit():
                sums.edit_rubric(self.course, proof, items)

            self.act(kill, edit, lambda: self.model.weights.update({proof: weights}))

    @rule()
    def take_the_marks_offline(self):
        self.run("marks", NAME, "-o", self.course / "marks.csv")
        self.sheet = lms.rows_of(self.course / "marks.csv"), copy.deepcopy(self.model)

    @rule(owner=OWNERS, proof=PROOF, share=SHARES, meanwhile=st.none() | TICKS, kill=KILL)
    def bring_them_back(self, owner, proof, share, meanwhile, kill):
        """One row is filled in, and the others come back as they went."""
        if meanwhile is not None:
            self.mark_at_the_desk(owner, proof, meanwhile, None)
        (rows, then), model = copy.deepcopy(self.sheet), self.model
        if not (then.can_mark(owner, proof) and then.proofs().keys() <= model.proofs().keys()):
            return
        if any(row["proof"] not in model.proofs() for row in rows):
            return
        (row,) = (
            r for r in rows if (r["student_id"].replace("bo", "ann"), r["proof"]) == (owner, proof)
        )
        row["score"], answer = share * then.proofs()[proof], then.latest(owner, proof)
        file = lms.sheet(self.course / "back.csv", [list(row), *(each.values() for each in rows)])
        is_news = share not in (then.share(answer), model.share(answer))
        if is_news and then.share(answer) != model.share(answer):
            assert f"line {rows.index(row) + 2}" in self.run(
                "marks", NAME, "--import", file, status=1
            )
            return
        self.act(
            kill,
            lambda: self.run("marks", NAME, "--import", file),
            lambda: model.marks.update({answer: share} if is_news else {}),
        )

    @rule(key=st.sampled_from(sorted(SETTINGS)), then_grade=st.booleans())
    def change_a_setting(self, key, then_grade):
        changed = self.model.changed
        changed[key] = not changed[key]
        lines = [f"{key} = {values[changed[key]]}\n" for key, values in SETTINGS.items()]
        assert SECTION in self.head
        (self.course / "course.toml").write_text(self.head + "".join(lines))
        if then_grade:
            self.grade(None)

    @rule(
        name=st.sampled_from(["gradebook.db", "autograded", "release", "feedback", "submitted"]),
        kill=KILL,
    )
    def lose_what_can_be_made_again(self, name, kill):
        if name == "release":  # `notebook` needs it
            (self.course / name).rename(self.course / "aside")
            self.grade(kill)
            (self.course / "aside").rename(self.course / name)
        elif name == "gradebook.db":
            (self.course / name).unlink()
        else:
            shutil.rmtree(self.course / name, ignore_errors=True)
        self.act(kill, lambda: self.run("status"), lambda: None)

    @rule()
    def put_an_old_gradebook_back(self):
        (self.course / "gradebook.db").write_bytes(self.old_gradebook)

    @invariant()
    def every_total_is_the_models(self):
        def rounded(text):
            return round(float(text), 3) if text else None

        course, found = self.course, {}
        with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "sqcourse") as book:
            ExportPlugin(to=str(course / "theirs.csv")).export(book)
        self.run("export", NAME, "-o", course / "ours.csv"), self.run("feedback", NAME)
        for file in ("theirs.csv", "ours.csv"):
            found[file] = {r["student_id"]: rounded(r["score"]) for r in lms.rows_of(course / file)}
        found["student"], found["feedback"] = {}, {}
        for student in STUDENTS:
            said = re.search(r"(?m)^sums: ([\d.]*)", self.run("student", student))
            found["student"][student] = rounded(said and said[1])
            page = feedback_file(course, student, NAME)
            shown = page.exists() and re.search(r'id="total"><b>([\d.]+)', page.read_text())[1]
            found["feedback"][student] = rounded(shown)
        expected = {student: self.model.total(student) for student in STUDENTS}
        assert found == dict.fromkeys(found, expected)

    def teardown(self):
        shutil.rmtree(self.course.parent)


@pytest.mark.skipif(sys.platform == "win32", reason="a kill is tried in a forked process")
@pytest.mark.usefixtures("quick")
def test_every_total_is_the_models_after_every_step(built_sums, tmp_path_factory):
    options = settings(
        max_examples=int(os.environ.get("SQCOURSE_TERMS", 8)),
        stateful_step_count=25,
        phases=[Phase.generate],  # shrinking a failure would take many minutes
    )
    run_state_machine_as_test(lambda: Term(built_sums, tmp_path_factory), settings=options)
