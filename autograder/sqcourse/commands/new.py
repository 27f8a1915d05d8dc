"""`sqcourse new`."""

from argparse import ArgumentParser, Namespace

from sqcourse.authoring import scaffold
from sqcourse.commands import add_course, open_term


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("--from", dest="original", metavar="ASSIGNMENT", help="the one to copy")
    add_course(parser)


def run(args: Namespace) -> None:
    name = args.name
    scaffold.new(open_term(args).root, name, args.original)
    print(f"Wrote assignments/{name}/ and solutions/{name}/, and course.toml lists {name}.")
    if args.original == name:
        print(f"The course now uses this copy of {name}, in place of the package's.")
    print(f"Edit them, then run `sqcourse build {name}` and `sqcourse audit {name}`.")
