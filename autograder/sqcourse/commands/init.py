"""`sqcourse init`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sqcourse.building.initial import init
from sqcourse.course.settings import ENGINES


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--engine", choices=ENGINES, default=ENGINES[0])


def run(args: Namespace) -> None:
    init(args.folder, args.engine)
    print(f"Started a course in {args.folder}.")
    print("Set its name and due dates in course.toml, then run `sqcourse build` there.")
