"""The staff's page: clusters and pairs, strongest first, side by side."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from sqcourse.authoring.templating import render
from sqcourse.course import Course, files
from sqcourse.course.phrases import counted
from sqcourse.similarity.authors import Author
from sqcourse.similarity.rarity import clusters
from sqcourse.similarity.traits import COMMENT, FORMULA, NAME, PICTURE, SHAPE, WORDS, Response
from sqcourse.similarity.weighing import MANY, Overlap, Resemblance, Scales

MAX_UNFLAGGED = 20
"""Pairs below the bar that are shown side by side."""

_NOUNS = {
    PICTURE: ("picture", ""),
    WORDS: ("run", " of three words"),
    FORMULA: ("run", " of symbols"),
    SHAPE: ("piece", " of code"),
    COMMENT: ("run", " of three words in comments"),
    NAME: ("name", ""),
}


@dataclass(frozen=True)
class Cluster:
    """Authors whom flagged pairs connect. `shown` has each member's strongest pair."""

    members: list[Author]
    shown: list[Resemblance]
    rest: list[Resemblance]


def write(course: Course, scales: Scales, findings: Sequence[Resemblance]) -> Path:
    """It goes under `reports/`, from which nothing is sent to a student."""
    cohort = scales.cohort
    students = dict(enumerate(cohort.authors[1 : cohort.students + 1], 1))
    path = course.root / "reports" / f"{cohort.assignment.name}-similar.html"
    page = render(
        "similar.html",
        title=cohort.assignment.title,
        course=[course.settings.name, course.settings.term],
        cohort=cohort,
        clusters=clusters_of(scales, findings),
        below=[each for each in findings if not each.flagged],
        most_below=MAX_UNFLAGGED,
        sentence=lambda finding: sentence(finding, len(cohort.authors) - 1),
        marked=marked,
        short=Counter(part for number in students for part in scales.too_short(number)),
        written=Counter(part for each in students.values() for part in each.responses),
        untold=scales.untold(),
        widespread=scales.rarity.widespread,
        many=MANY,
    )
    files.write(path, page)
    return path


def clusters_of(scales: Scales, findings: Sequence[Resemblance]) -> list[Cluster]:
    """`findings` are strongest first, and so is the result."""
    flagged, found = [each for each in findings if each.flagged], dict[int, Cluster]()
    for members in clusters(each.pair for each in flagged):
        found |= dict.fromkeys(
            members, Cluster([scales.cohort.authors[n] for n in members], [], [])
        )
    seen, ordered = set[int](), []
    for finding in flagged:
        cluster = found[finding.pair[0]]
        if not cluster.shown:
            ordered.append(cluster)
        (cluster.rest if seen.issuperset(finding.pair) else cluster.shown).append(finding)
        seen.update(finding.pair)
    return ordered


def sentence(finding: Resemblance, everyone: int) -> str:
    """How unusual the pair is. `everyone` counts the submissions."""
    kinds = {
        trait.key: trait.kind
        for match in finding.matches
        for trait in finding.a.responses[match.part].traits()
        if match.others.get(trait.key) == 0
    }
    counts = Counter(kinds.values())
    things = [
        counted(counts[kind], noun) + of for kind, (noun, of) in _NOUNS.items() if counts[kind]
    ]
    rest = counted(everyone - 1 - bool(finding.pair[0]), "other submission")
    listed = " and ".join(filter(None, [", ".join(things[:-1]), *things[-1:]]))
    said = [
        f"They share {listed} that no unrelated answer has, among {rest}."
        if things
        else f"All that they share is also in up to {MANY - 1} other submissions."
    ]
    if pasted := [match.part for match in finding.matches if match.has_marker]:
        said.insert(
            0, f"The model's solution markers, which no release has, are in {', '.join(pasted)}."
        )
    for match in (each for each in finding.matches if each.mistake):
        who = counted(match.others_mistaken, "other") if match.others_mistaken else "nobody else"
        said.append(f"Both make the mistake {match.mistake} in {match.part}, which {who} made.")
    if finding.b.term and finding.b.id.endswith(f"/{finding.a.id}"):
        said.append("The ids are the same, so this may be the student's own earlier work.")
    return " ".join(said)


def marked(response: Response, match: Overlap) -> list[tuple[int, str]]:
    """The text in stretches: 2 for what only the pair has, 1 for what few have, and else 0."""
    levels = bytearray(len(response.text))
    shared = [trait for trait in response.traits() if trait.key in match.others]
    for level, _, start, end in sorted((1 + (not match.others[t.key]), *t[1:]) for t in shared):
        levels[start:end] = bytes([level]) * (end - start)
    pairs = zip(levels, response.text, strict=True)
    return [(level, "".join(c for _, c in run)) for level, run in groupby(pairs, lambda p: p[0])]
