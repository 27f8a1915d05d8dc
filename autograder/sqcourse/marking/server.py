"""The desk's web server. Every path starts with a marker's token, and no cookie is used."""

from __future__ import annotations

import asyncio
import hmac
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from markupsafe import Markup
from tornado import web
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets

from sqcourse.authoring import maths_font, templating
from sqcourse.bridge.term import BACKUP_SECONDS, Term
from sqcourse.course import Course, CourseError, submissions
from sqcourse.marking import api, desk, pdf_page, showing
from sqcourse.marking.desk import Desk
from sqcourse.marking.question import Clash

MAX_BODY = 1_000_000
PDF_SECONDS = 30

_SCRIPTS = Path(__file__).parent / "templates"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; connect-src 'self'; img-src 'self' data: blob:; "
        "style-src 'unsafe-inline'; font-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Desks:
    """The course as it is now. An edit to `course.toml` takes effect without a restart."""

    def __init__(self, term: Term) -> None:
        self.term, self._settings = term, b""
        self._desks: dict[str, Desk] = {}

    def refresh(self) -> None:
        if (settings := (self.term.root / "course.toml").read_bytes()) != self._settings:
            self.term.use(Course.open(self.term.root))
            self._settings, self._desks = settings, {}
        self.term.exchange_with_gradebook()

    def desk(self, name: str) -> Desk:
        if name not in self.term.course.settings.schedules:
            raise CourseError("This course has no such assignment.")
        if name not in self._desks:
            self._desks[name] = Desk(self.term, name)
        return self._desks[name]


class _Handler(web.RequestHandler):
    def initialize(self, desks: Desks) -> None:
        self.desks, self.term = desks, desks.term

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        given = self.request.path.split("/")[1].encode()
        with self.term.ledger.step("desk"):  # a link may have been revoked just now
            known = desk.settings(self.term.ledger).tokens.items()
        found = [name for name, token in known if hmac.compare_digest(token.encode(), given)]
        if not found:
            self.refuse(403, "This link is not valid, or has been revoked. Ask the instructor.")
        self.marker = found[0]
        self.desks.refresh()

    def refuse(self, status: int, message: str) -> None:
        self.set_status(status)
        raise web.Finish({"error": message})

    def write_error(self, status_code: int, **details: Any) -> None:
        """A refusal is final. The page sends any other failure again."""
        problem = details.get("exc_info", [None, None])[1]
        message = f"The desk could not do that ({status_code})."
        if isinstance(problem, Clash):
            self.set_status(409)
            message = "Someone else changed that first, so nothing was saved. Look at it again."
        elif isinstance(problem, CourseError):
            # A locked or full database may recover, and its message names no secret.
            self.set_status(503 if problem.__cause__ else 400)
            is_settings = str(problem).startswith("course.toml")
            message = "The instructor must mend course.toml." if is_settings else str(problem)
        self.finish({"error": message.replace(str(self.term.root), "")})

    def log_exception(self, kind: Any, problem: Any, trace: Any) -> None:
        """Tornado's own line would print the token."""
        if not isinstance(problem, CourseError | Clash | web.HTTPError):
            sys.excepthook(kind, problem, trace)


class _Nothing(_Handler):
    def get(self) -> None:
        if self.request.path.count("/") == 1:
            self.redirect(f"{self.request.path}/")
        else:
            self.refuse(404, "There is no such page.")


class _Page(_Handler):
    def get(self) -> None:
        self.term.read_folders()
        begun = [self.term.course.assignment(name) for name in self.term.begun()]
        fonts = Markup(maths_font.faces())
        self.write(
            templating.render("desk.html", marker=self.marker, assignments=begun, fonts=fonts)
        )


class _Script(_Handler):
    def get(self, name: str) -> None:
        if not (_SCRIPTS / name).is_file():
            self.refuse(404, "There is no such script.")
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.write((_SCRIPTS / name).read_bytes())


class _Action(_Handler):
    async def post(self, assignment: str, action: str) -> None:
        # Another site's page cannot send this type without a preflight, which is never granted.
        is_ours = self.request.headers.get("Sec-Fetch-Site", "same-origin") == "same-origin"
        if not is_ours or self.request.headers.get("Content-Type") != "application/json":
            self.refuse(403, "Only the desk's own page may send this.")
        if action not in api.ACTIONS:
            self.refuse(404, "There is no such action.")
        try:
            body = msgspec.json.decode(self.request.body, type=api.Body)
        except (ValueError, RecursionError) as problem:
            self.refuse(400, f"The desk cannot take that: {problem}.")
        request = api.Request(self.desks.desk(assignment), self.marker, body)
        self.term.rules(assignment)
        with self.term.ledger.step(action, body.reason.strip(), self.marker):
            reply = api.ACTIONS[action](request)
        await self.finish(reply)  # only now that it is on the disk
        self.term.exchange_with_gradebook()


class _File(_Handler):
    """A picture as it is, a PDF page by page, anything as text, or any file to download."""

    async def get(self, assignment: str, alias: str, number: str) -> None:
        entry, store = self.desks.desk(assignment).entry(alias), self.term.ledger.store
        found = showing.file_names(entry)[int(number) :]
        if not found:
            self.refuse(404, "There is no such file.")
        name, how = found[0], self.get_query_argument("as", "")
        content = await asyncio.to_thread(store.get, entry.attempt.hand_in.files[name])
        suffix = re.sub(r"[^a-z0-9]", "", Path(name).suffix.lower())
        self.set_header("Content-Security-Policy", "default-src 'none'; sandbox")
        if how == "text":
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.write(showing.as_text(name, content))
        elif how.isdecimal() and len(how) < 4:
            await self._page(content, how)
        else:
            kind = submissions.PICTURES.get(f".{suffix}", "application/octet-stream")
            self.set_header("Content-Type", kind)
            self.set_header("Content-Disposition", f'attachment; filename="{alias[:5]}.{suffix}"')
            self.write(content)

    async def _page(self, pdf: bytes, number: str) -> None:
        command = [sys.executable, "-m", pdf_page.__name__, number]
        try:
            done = await asyncio.to_thread(
                subprocess.run, command, input=pdf, capture_output=True, timeout=PDF_SECONDS
            )
        except subprocess.TimeoutExpired:
            self.refuse(422, "This PDF takes too long to draw. Download it.")
        if done.returncode not in (0, pdf_page.PAST_THE_END):
            self.refuse(422, "This PDF cannot be drawn. Download it.")
        self.set_header("Content-Type", "image/jpeg")
        self.write(done.stdout)  # nothing, past the last page


async def serve(term: Term, host: str, port: int, ready: Callable[[int], None]) -> None:
    """Run until cancelled. `ready` is told the port."""
    options = {"desks": Desks(term)}
    routes: list[Any] = [
        (r"/[^/]+/", _Page, options),
        (r"/[^/]+/([a-z]+\.js)", _Script, options),
        (r"/[^/]+/api/([\w-]+)/(\w+)", _Action, options),
        (r"/[^/]+/file/([\w-]+)/(\w+)/([0-9]{1,4})", _File, options),
        (r"/.*", _Nothing, options),
    ]
    sockets = bind_sockets(port, host)
    application = web.Application(routes, log_function=lambda handler: None)
    HTTPServer(application, max_body_size=MAX_BODY).add_sockets(sockets)
    ready(sockets[0].getsockname()[1])
    while True:
        await asyncio.sleep(BACKUP_SECONDS)
        try:
            term.ledger.back_up()
        except (CourseError, OSError) as problem:
            print(f"sqcourse: {problem}", file=sys.stderr)
