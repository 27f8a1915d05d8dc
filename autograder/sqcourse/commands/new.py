"""`sqcourse new`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sqcourse.authoring import scaffold
from sqcourse.bridge import upgrading


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--from", dest="original", metavar="ASSIGNMENT", help="the one to copy")


def run(args: Namespace) -> None:
    name, root = args.name, (args.course or Path()).resolve()
    upgrading.require_no_loss(root)
    scaffold.new(root, name, args.original)
    print(f"Wrote assignments/{name}/ and solutions/{name}/, and course.toml lists {name}.")
    if args.original == name:
        print(f"The course now uses this copy of {name}, in place of the package's.")
    print(f"Edit them, then run `sqcourse build {name}` and `sqcourse audit {name}`.")
