"""The staff's page: clusters and pairs, strongest first, side by side."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqcourse.authoring.templating import render
from sqcourse.course import Course, files
from sqcourse.course.phrases import counted
from sqcourse.similarity import highlights
from sqcourse.similarity.authors import Author
from sqcourse.similarity.rarity import clusters
from sqcourse.similarity.traits import COMMENT, FORMULA, NAME, PICTURE, SHAPE, WORDS
from sqcourse.similarity.weighing import Resemblance, Scales

MAX_UNFLAGGED = 20
"""Pairs below the bar that are shown side by side."""

FLAGGED, ALIKE, TOO_SHORT, CLEAR = "flagged", "alike", "short", "clear"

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


@dataclass(frozen=True)
class Standing:
    """The one thing that is said of a student. `partners` are those of their flagged pairs, or else
    of their listed ones."""

    author: Author
    kind: str
    partners: list[Author]


def standings(scales: Scales, findings: Sequence[Resemblance]) -> list[Standing]:
    partners: dict[tuple[int, bool], list[Author]] = defaultdict(list)
    for finding in findings:
        for one, other in (finding.pair, finding.pair[::-1]):
            partners[one, finding.flagged].append(scales.cohort.authors[other])
    found = []
    for number, author in enumerate(scales.cohort.authors[1 : scales.cohort.students + 1], 1):
        if partners[number, True]:
            found.append(Standing(author, FLAGGED, partners[number, True]))
        elif partners[number, False]:
            found.append(Standing(author, ALIKE, partners[number, False]))
        else:
            found.append(Standing(author, TOO_SHORT if scales.is_too_short(number) else CLEAR, []))
    return found


def write(
    course: Course, scales: Scales, findings: Sequence[Resemblance], students: Sequence[Standing]
) -> Path:
    """It goes under `reports/`, from which nothing is sent to a student."""
    cohort = scales.cohort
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
        highlights=highlights,
        titles={proof.name: proof.title for proof in cohort.assignment.proofs},
        students=students,
        widespread=scales.rarity.widespread,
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
        else "All that they share is also in a few other submissions."
    ]
    if pasted := [match.part for match in finding.matches if match.has_marker]:
        said.insert(
            0, f"The model's solution markers, which no release has, are in {', '.join(pasted)}."
        )
    for part in (match.part for match in finding.matches):
        if (mistake := finding.a.mistakes.get(part)) and mistake == finding.b.mistakes.get(part):
            said.append(f"Both make the mistake “{mistake.replace('_', ' ')}” in {part}.")
    if finding.b.term and finding.b.id.endswith(f"/{finding.a.id}"):
        said.append("The ids are the same, so this may be the student's own earlier work.")
    return " ".join(said)
