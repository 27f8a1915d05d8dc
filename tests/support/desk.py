"""A marking desk on this machine's loopback address, and a marker who speaks to it directly."""

import json
import subprocess
import sys
import uuid
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit


@contextmanager
def serving(course, *markers, port=0, more=()):
    """Yields each marker's link, and the process."""
    names = [part for name in markers for part in ("--marker", name)]
    command = [sys.executable, "-m", "sqcourse", "mark", "--port", str(port), *names, *more]
    with subprocess.Popen(command, cwd=course, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield dict(process.stdout.readline().rsplit(maxsplit=1) for _ in markers), process
        finally:
            process.kill()


def fetch(link, path="", body=None, **headers):
    """The status, the headers and the content. `path` is sent as it is."""
    place = urlsplit(link)
    connection = HTTPConnection(place.hostname, place.port, timeout=120)
    try:
        headers = {"Content-Type": "application/json"} | {
            k.replace("_", "-"): v for k, v in headers.items()
        }
        connection.request("GET" if body is None else "POST", place.path + path, body, headers)
        reply = connection.getresponse()
        return reply.status, reply.headers, reply.read()
    finally:
        connection.close()


class Marker:
    def __init__(self, link, proof="proof_band", assignment="conjunctions", **about):
        self.link, self._path, self.about = link, f"api/{assignment}/", {"proof": proof, **about}

    def ask(self, action, status=200, **body):
        found, _, content = fetch(self.link, self._path + action, json.dumps(self.about | body))
        assert found == status, content
        return json.loads(content)

    def deal(self, *kept):
        return self.ask("deal", kept=list(kept))["answer"]

    def show(self, answer):
        return self.ask("show", id=answer["id"])["answer"]

    def undo(self):
        spans = self.ask("last")["change"]["spans"]
        return self.ask("undo", spans=spans, request=uuid.uuid4().hex)

    def items(self):
        return [item["id"] for item in self.ask("guide")["rubric"]["items"]]

    def mark(self, answer, ticks=(), **more):
        fields = {
            "ticks": list(ticks),
            "adjustment": 0,
            "marked": True,
            "outdated": False,
            "comment": "",
        }
        fields |= {
            "id": answer["id"],
            "base": answer["state"]["version"],
            "request": uuid.uuid4().hex,
        }
        return self.ask("mark", **fields | more)
