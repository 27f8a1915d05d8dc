"""The ways that students hand in `conjunctions`. Each turns a clean notebook into their files.

An UNTIDY way must earn what the clean notebook does. A PARTIAL one spoils `learn_conjunction`
alone. A BROKEN one is unreadable, and its message must have the words that it is listed under.
"""

import copy
import io
import json
import tarfile

from support.courses import cell
from support.lms import zipped

NAME, LAST = "conjunctions.ipynb", "answer-learn_conjunction"
UNTIDY, PARTIAL, BROKEN = {}, {}, {}


def files(way, notebook, stub):
    """`stub` is the notebook as released."""
    made = way(copy.deepcopy(notebook), stub)
    made = {NAME: made} if isinstance(made, bytes | str) or "cells" in made else made
    return {name: _bytes(content) for name, content in made.items()}


def _bytes(content):
    text = json.dumps(content, indent=1) if isinstance(content, dict) else content
    return text.encode() if isinstance(text, str) else text


def _listed_in(ways):
    return lambda way: ways.setdefault(way.__name__, way)


def broken(cause):
    return lambda way: BROKEN.setdefault(way.__name__, (way, cause))


untidy, partial = _listed_in(UNTIDY), _listed_in(PARTIAL)


def _code(source):
    return {"cell_type": "code", "id": "extra", "metadata": {}, "source": source, "outputs": []}


def _insert(notebook, before, new):
    notebook["cells"].insert(notebook["cells"].index(cell(notebook, before)), new)
    return notebook


def _script(notebook):
    wanted = (each for each in notebook["cells"] if each["id"].startswith(("setup", "answer")))
    return "\n\n".join("".join(each["source"]) for each in wanted) + "\n"


def _drop(notebook, start):
    notebook["cells"] = [each for each in notebook["cells"] if not each["id"].startswith(start)]
    return notebook


def clean(notebook, stub):
    return notebook


@untidy
def answer_cell_copied(notebook, stub):
    return _insert(notebook, LAST, copy.deepcopy(cell(stub, LAST)))


@untidy
def answer_cell_split(notebook, stub):
    answer = cell(notebook, LAST)
    first = copy.deepcopy(answer) | {"source": answer["source"].replace("def learn_", "def my_")}
    answer["source"] = "def learn_conjunction(stat, e):\n    return my_conjunction(stat, e)"
    return _insert(notebook, LAST, first)


@untidy
def downloaded_twice(notebook, stub):
    return {"conjunctions (1).ipynb": notebook}


@untidy
def renamed_by_the_lms(notebook, stub):
    return {"conjunctions-1.ipynb": notebook}


@untidy
def copy_beside_the_stub(notebook, stub):
    return {NAME: stub, "conjunctions-Copy1.ipynb": notebook}


@untidy
def script_beside_the_stub(notebook, stub):
    return {NAME: stub, "conjunctions.py": _script(notebook)}


@untidy
def test_cells_deleted(notebook, stub):
    return _drop(_drop(notebook, "check-"), "selfcheck-")


@untidy
def test_cells_edited_and_tagged(notebook, stub):
    for each in notebook["cells"]:
        if "check-" in each["id"]:
            each["source"] = "100.0"
            each["metadata"]["tags"] = ["skip-execution"]
    return notebook


@untidy
def answer_moved_to_a_new_cell(notebook, stub):
    notebook["cells"].append(_code(cell(notebook, LAST)["source"]))
    return _drop(notebook, LAST)


@untidy
def metadata_stripped(notebook, stub):
    for each in notebook["cells"]:
        each["metadata"] = {}
        del each["id"]
    return notebook | {"metadata": {"kernelspec": {"name": "conda-env-ml-py"}}}


@untidy
def byte_order_mark(notebook, stub):
    return "\ufeff" + json.dumps(notebook)


@untidy
def warnings_prints_and_magics(notebook, stub):
    noise = "%matplotlib inline\n!pip install numpy\nimport warnings\nwarnings.warn('x')\nprint(1)"
    return _insert(notebook, LAST, _code(noise))


@untidy
def syntax_error_in_a_scratch_cell(notebook, stub):
    return _insert(notebook, "answer-harmful_literals", _code("for x in\n  print(x"))


@untidy
def crash_in_a_scratch_cell(notebook, stub):
    return _insert(notebook, "answer-harmful_literals", _code("open('my_data.csv')\n1 / 0"))


@untidy
def saved_by_colab(notebook, stub):
    mount = "from google.colab import drive\ndrive.mount('/content/drive')\n%cd /content/drive"
    _insert(notebook, "setup-setup", _code(mount))
    for n, each in enumerate(notebook["cells"]):
        each["metadata"] = {"id": f"aB{n}xYz", "colab": {"base_uri": "https://localhost:8080/"}}
        each["source"] = "".join(each["source"]).splitlines(keepends=True)
        del each["id"]
    colab = {"metadata": {"colab": {"provenance": []}}, "nbformat_minor": 0}
    return {"Copy of conjunctions.ipynb": notebook | colab}


@untidy
def exported_from_colab(notebook, stub):
    top = '# -*- coding: utf-8 -*-\n"""conjunctions.ipynb\n\nMade by Colab.\n"""\n\n!pip list\n'
    return {"copy_of_conjunctions.py": top + _script(notebook)}


@untidy
def saved_by_vs_code_on_windows(notebook, stub):
    for each in notebook["cells"]:
        each["metadata"]["vscode"] = {"languageId": "python"}
        each["source"] = "".join(each["source"]).replace("\n", "\r\n").splitlines(keepends=True)
    return json.dumps(notebook, indent=1, ensure_ascii=False).replace("\n", "\r\n")


@untidy
def script_from_notepad(notebook, stub):
    return {"Conjunctions.PY.txt": "\ufeff" + _script(notebook).replace("\n", "\r\n")}


@untidy
def script_with_a_windows_1252_comment(notebook, stub):
    return {"conjunctions.py": "# Zoë’s\r\n".encode("cp1252") + _script(notebook).encode()}


@untidy
def helper_in_an_extra_cell(notebook, stub):
    answer = cell(notebook, LAST)
    answer["source"] = answer["source"].replace("Conjunction(", "build(")
    return _insert(notebook, LAST, _code("def build(literals):\n    return Conjunction(literals)"))


@untidy
def helper_in_a_module(notebook, stub):
    answer = cell(notebook, LAST)
    answer["source"] = "import tools\n" + answer["source"].replace("Conjunction(", "tools.build(")
    return {NAME: notebook, "tools.py": "from sqkit import Conjunction as build\n"}


@untidy
def no_extension(notebook, stub):
    return {"homework": notebook}


@untidy
def json_extension(notebook, stub):
    return {"conjunctions.ipynb.json": notebook, "notes.pdf": b"%PDF-1.7\n"}


@untidy
def whole_folder_zipped_on_a_mac(notebook, stub):
    inner = {
        f"week 1/{NAME}": _bytes(notebook),
        f"week 1/.ipynb_checkpoints/{NAME}": _bytes(stub),
        "week 1/conjunctions.py": _script(stub),
        "week 1/sqkit/__init__.py": "raise SystemExit",
        f"__MACOSX/week 1/._{NAME}": b"\0\5\x16\7",
    }
    return {"Archive.zip": zipped(inner)}


@untidy
def zip_in_a_zip_with_windows_paths(notebook, stub):
    return {"final.ZIP": zipped({"v2.zip": zipped({f"Desktop\\sq\\{NAME}": _bytes(notebook)})})}


@untidy
def zip_named_as_a_notebook(notebook, stub):
    return zipped({NAME: _bytes(notebook)})


@untidy
def tarball(notebook, stub):
    data, member = io.BytesIO(), tarfile.TarInfo(f"./hw/{NAME}")
    member.size = len(_bytes(notebook))
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(_bytes(notebook)))
    return {"hw.tar.gz": data.getvalue()}


@untidy
def deep_in_folders(notebook, stub):
    return {"a/b/c/übung.ipynb": notebook, "readme.txt": "See a/b/c."}


@untidy
def with_a_timestamp_of_their_own(notebook, stub):
    return {NAME: notebook, "timestamp.txt": "2020-01-01 UTC", "submission_secret.txt": "mine"}


@partial
def answer_cell_deleted(notebook, stub):
    return _drop(notebook, LAST)


@partial
def syntax_error_in_an_answer(notebook, stub):
    cell(notebook, LAST)["source"] = "def learn_conjunction(stat, epsilon)\n    return ("
    return notebook


@broken("empty")
def empty(notebook, stub):
    return b""


@broken("cut short")
def truncated(notebook, stub):
    return _bytes(notebook)[:5000]


@broken("cut short")
def truncated_beside_the_stub(notebook, stub):
    return {NAME: stub, "mine.ipynb": _bytes(notebook)[:5000]}


@broken("hw.zip is damaged")
def truncated_zip_beside_the_stub(notebook, stub):
    return {NAME: stub, "hw.zip": zipped({NAME: _bytes(notebook)})[:900]}


@broken("web page")
def web_page(notebook, stub):
    return "<!DOCTYPE html><html><body>Sign in</body></html>"


@broken("No notebook or Python file")
def only_a_pdf(notebook, stub):
    return {"conjunctions.pdf": b"%PDF-1.7\n"}


@broken("UTF-16")
def script_in_utf_16(notebook, stub):
    return {"conjunctions.py": _script(notebook).encode("utf-16")}


@broken("Ask for a zip")
def rar_archive(notebook, stub):
    return {"hw.rar": b"Rar!\x1a\7\0" + bytes(50)}
