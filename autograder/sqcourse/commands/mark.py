"""`sqcourse mark`."""

from __future__ import annotations

import asyncio
import errno
import secrets
import socket
import sys
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from sqcourse.commands import open_term
from sqcourse.course import CourseError
from sqcourse.course.errors import nearest
from sqcourse.ledger.facts import FORMGRADER
from sqcourse.marking import desk, server, table

DEFAULT_PORT = 8472
LOOPBACK = ("127.0.0.1", "localhost", "::1")


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--marker", action="append", default=[], type=_name, metavar="NAME", help="repeatable")
    add("--host", default=LOOPBACK[0], help="the address to listen on (default: this machine only)")
    add("--port", type=_up_to(65535), default=DEFAULT_PORT, metavar="N", help="0 takes a free one")
    add("--names", action=BooleanOptionalAction, help="show students' names, from now on")
    add("--sample", type=_up_to(100), metavar="PERCENT", help="to mark twice (default: 10)")
    add("--revoke", action="append", default=[], metavar="NAME", help="end this link, and exit")


def _name(text: str) -> str:
    name = " ".join(text.split())
    if not 0 < len(name) <= 60 or not name.isprintable() or name in (FORMGRADER, table.IMPORTED):
        raise ArgumentTypeError(
            f"needs 1 to 60 characters, and cannot be {FORMGRADER} or {table.IMPORTED}"
        )
    return name


def _up_to(most: int) -> Callable[[str], int]:
    def whole(text: str) -> int:
        if not text.isdecimal() or int(text) > most:
            raise ArgumentTypeError(f"must be a whole number from 0 to {most}")
        return int(text)

    return whole


def run(args: Namespace) -> None:
    term = open_term(args)
    with term.ledger.step("desk"):
        settings = desk.settings(term.ledger)
        links = dict(settings.tokens)
        for name in args.revoke:
            if not links.pop(name, None):
                raise CourseError(f"No marker {name} has a link. {nearest(name, links)}")
        names = args.marker or ([] if args.revoke else list(links) or ["instructor"])
        tokens = {name: links.setdefault(name, secrets.token_urlsafe(24)) for name in names}
        if args.names is not None:
            settings = replace(settings, shows_names=args.names)
        if args.sample is not None:
            settings = replace(settings, sample=args.sample)
        term.ledger.put(replace(settings, tokens=links))
    for name in args.revoke:
        print(f"The link of {name} no longer works. Their marks stay.")
    if not tokens:
        return

    def ready(port: int) -> None:
        host = socket.gethostname() if args.host in ("0.0.0.0", "::", "") else args.host
        for name, token in tokens.items():
            print(
                f"{name} http://{f'[{host}]' if ':' in host else host}:{port}/{token}/", flush=True
            )
        if args.host not in LOOPBACK:
            print("This is not encrypted: anyone on the network can read a link.", file=sys.stderr)
        print("Give each marker their own link. Ctrl-C stops the desk.", file=sys.stderr)

    try:
        with suppress(KeyboardInterrupt):
            asyncio.run(server.serve(term, args.host, args.port, ready))
    except OSError as problem:
        if problem.errno != errno.EADDRINUSE:
            raise CourseError(f"The desk cannot listen on {args.host}: {problem}") from None
        paths = "".join(f"\n{name} /{token}/" for name, token in tokens.items())
        raise CourseError(
            f"Port {args.port} is in use. Choose another with --port. If this course's desk is "
            f"running there, it has your changes already, and these paths work on it:{paths}"
        ) from None
