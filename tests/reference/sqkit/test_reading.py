"""Work as students really hand it in earns what its clean twin does."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqcourse.grading.scoring import score_files
from sqcourse.ledger.verdicts import CHOICE
from sqkit.reading.choose import choose, read_folder
from sqkit.reading.statements import split
from sqkit.reading.work import Unreadable, parse_work
from support.courses import cell, known, proofs_of, released, solved
from support.scoring import FULL, MODEL, by_task, grading

NAME = "conjunctions.ipynb"
_DATACLASS = "import dataclasses\n@dataclasses.dataclass\nclass Rule:\n    share: 'int' = 8\n"
LEARNER = "answer-learn_conjunction"


def marked(files):
    encoded = {
        name: data
        if isinstance(data, bytes)
        else (json.dumps(data) if isinstance(data, dict) else data).encode()
        for name, data in files.items()
    }
    return score_files(encoded, grading()).verdict


def code(source):
    return {"cell_type": "code", "metadata": {}, "source": source}


@pytest.fixture
def notebook(built_conjunctions):
    return solved(built_conjunctions, proof="By the union bound.")


@pytest.mark.parametrize(
    "extra",
    [
        "%matplotlib inline\n!pip install numpy\npip install numpy",
        "%%bash\nls (",
        "files = !ls\nnp.array?\n%load_ext autoreload",
        "for i in range(2):\n    !echo hi",
        "from google.colab import drive\ndrive.mount('/content')",
        "def broken(:\n    pass",
        "x = (1,\n",
        "'''never closed",
        "raise ValueError('scratch work')",
        "await nothing()",
        "    indented = 1",
        "import sys; sys.exit(1)",
        "display(3)\nget_ipython().run_line_magic('time', '1')",
        "x = 1\x00",
        "(" * 500,
    ],
)
def test_an_extra_cell_costs_nothing_wherever_it_is(notebook, extra):
    cells = notebook["cells"]
    notebook["cells"] = [code(extra), *cells[:8], code(extra), *cells[8:], code(extra)]
    assert by_task(marked({NAME: notebook})) == FULL


@pytest.mark.parametrize(
    "before", ["%%time\n", "%matplotlib inline\n", "import no_such_module\n", "\ufeff"]
)
def test_an_answer_cell_may_start_with_a_magic_or_a_failing_import(notebook, before):
    cell(notebook, LEARNER)["source"] = before + cell(notebook, LEARNER)["source"]
    assert by_task(marked({NAME: notebook})) == FULL


def test_a_percent_sign_in_an_expression_or_string_is_not_a_magic():
    source = '%matplotlib inline\nx = (7\n% 4)\ns = """\n!keep\n"""'
    namespace = {}
    for statement in split(source, "cell")[0]:
        exec(statement.source, namespace)
    assert (namespace["x"], namespace["s"]) == (3, "\n!keep\n")


def test_copied_cells_run_top_to_bottom(notebook):
    right = cell(notebook, LEARNER)
    wrong = right | {"source": known("conjunctions", "learn_conjunction/significant_only").source}
    notebook["cells"].insert(notebook["cells"].index(right), wrong)
    assert by_task(marked({NAME: notebook})) == FULL
    notebook["cells"].insert(notebook["cells"].index(right) + 1, wrong)
    assert by_task(marked({NAME: notebook}))["learn_conjunction"] == 0


def test_a_cell_that_would_not_run_replaces_no_answer(notebook):
    notebook["cells"].append(code("oops(\n\ndef learn_conjunction(stat, epsilon):\n    return 1"))
    notebook["cells"].append(code("1 / 0\ndef harmful_literals(stat, epsilon):\n    return 1"))
    assert by_task(marked({NAME: notebook})) == FULL


def test_an_answer_above_its_stub_is_kept(built_conjunctions):
    notebook = released(built_conjunctions)
    notebook["cells"].insert(0, code(MODEL))
    record = marked({NAME: notebook})
    assert by_task(record) == FULL and "from cell 1, and left out the empty" in record.notes[0]


@pytest.mark.parametrize("name", [NAME, "conjunctions.py"])
def test_a_syntax_error_costs_only_its_own_task(notebook, name):
    work = json.dumps(notebook) if name == NAME else MODEL
    record = marked({name: work.replace("harmful = set()", "harmful = set(")})
    assert by_task(record) == {
        "significant_literals": 4,
        "harmful_literals": 0,
        "learn_conjunction": 8,
    }
    assert all("has a syntax error" in c.message for c in record.checks if not c.passed)


def test_answers_and_proofs_are_found_without_metadata(notebook):
    notebook["metadata"] = {"kernelspec": {"name": "conda-env-ml-py"}, "colab": {}}
    notebook["cells"] = [
        {"cell_type": each["cell_type"], "source": "".join(each["source"]).splitlines(True)}
        for each in notebook["cells"]
    ]
    record = marked({"Copy of week 2 (1).txt": b"\xef\xbb\xbf" + json.dumps(notebook).encode()})
    assert by_task(record) == FULL
    assert list(proofs_of(record).values()) == ["By the union bound."] * 3


def test_a_proof_continues_into_added_cells_and_a_blank_one_is_blank(built_conjunctions):
    notebook = solved(built_conjunctions)
    place = notebook["cells"].index(cell(notebook, "proof_error")) + 1
    notebook["cells"][place:place] = [
        {"cell_type": kind, "source": kind} for kind in ("markdown", "raw")
    ]
    assert proofs_of(marked({NAME: notebook})) == {"proof_error": "markdown\n\nraw"}


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbf" + MODEL.replace("\n", "\r\n").encode(),
        f"# Zo\u00eb\u2019s work\n{MODEL}".encode("cp1252"),
        MODEL.replace("    ", "\t").encode(),
        f'{MODEL}\nif __name__ == "__main__":\n    del learn_conjunction\n'.encode(),
        f"from __future__ import annotations\n{MODEL}".replace("set[Literal]", "Later").encode(),
        (_DATACLASS + MODEL.replace("(8 *", "(Rule().share *")).encode(),
    ],
    ids=["bom-crlf", "cp1252", "tabs", "main", "future", "dataclass"],
)
def test_python_files_as_editors_save_them(data):
    assert by_task(marked({"conjunctions.py": data})) == FULL


@pytest.mark.parametrize(
    "name", ["conjunctions-Copy1.ipynb", "conjunctions.py", "week2/mine.ipynb"]
)
def test_the_file_with_the_work_is_marked_and_recorded(built_conjunctions, notebook, name):
    untouched = read_folder(built_conjunctions / "release" / "conjunctions")
    record = marked(untouched | {name: MODEL if name.endswith(".py") else notebook})
    assert (by_task(record), record.file, CHOICE in str(record.review)) == (FULL, name, False)
    assert name in record.notes[0]


def test_proofs_come_from_the_notebook_when_the_code_is_in_the_file(built_conjunctions):
    notebook = released(built_conjunctions)
    cell(notebook, "proof_band")["source"] = "Mine."
    record = marked({NAME: notebook, "conjunctions.py": MODEL})
    assert (record.file, proofs_of(record)) == ("conjunctions.py", {"proof_band": "Mine."})


def test_two_files_with_different_work_need_a_person(notebook):
    record = marked({NAME: notebook, "other.py": MODEL.replace("theta / 2)", "theta / 3)")})
    assert (record.file, CHOICE in str(record.review)) == (NAME, True)


@pytest.mark.parametrize(
    ("first", "files"),
    [
        (
            "from tools import shrink",
            {"tools.py": "from deeper import shrink", "deeper.py": "shrink = 1"},
        ),
        ("from tools.a import shrink", {"tools/__init__.py": "", "tools/a.py": "shrink = 1"}),
        ("%run tools.py", {"tools.py": "shrink = 1"}),
        ("from mine import shrink", {}),
    ],
)
def test_helper_modules_are_importable(notebook, first, files):
    answer = cell(notebook, LEARNER)
    answer["source"] = answer["source"].replace("(stat, epsilon))", "(stat, epsilon * shrink))")
    notebook["cells"][:0] = [code("%%writefile mine.py\nshrink = 1"), code(first)]
    assert by_task(marked({NAME: notebook, **files})) == FULL


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b'{"cells": [{"cell_type": "co', "cut short"),
        (b'{\n<<<<<<< HEAD\n"cells": []}', "merge conflict"),
        (b"%PDF-1.7", "a PDF"),
        (b"<!DOCTYPE html><html>", "a web page"),
        (b"\x89PNG\x00\x00", "binary"),
        (b'{"worksheets": []}', "no list of cells"),
        (b'{"cells":' + b"[" * 100_000, "nested too deeply"),
        (json.dumps({"cells": [code("#" * 600_000)]}).encode(), "characters of code"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_notebook_is_unreadable_even_beside_a_stub(built_conjunctions, data, cause):
    stub = (built_conjunctions / "release/conjunctions/conjunctions.py").read_bytes()
    record = marked({NAME: data, "conjunctions.py": stub})
    assert (record.status, record.score) == ("unreadable", None)
    assert cause in record.message


def test_the_reason_that_collect_refused_a_hand_in_survives_a_regrade():
    record = marked({"not-collected.txt": "work.zip is locked."})
    assert (record.status, record.message) == ("unreadable", "work.zip is locked.")


def test_links_and_environments_in_a_folder_are_passed_over(tmp_path):
    (tmp_path / "model.py").write_text(MODEL)
    folder = tmp_path / "student"
    for name in (".ipynb_checkpoints/a.py", "env/pyvenv.cfg", "env/a.py", "sqkit/a.py"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(MODEL)
    (folder / "conjunctions.py").symlink_to(tmp_path / "model.py")
    with pytest.raises(Unreadable, match="No notebook"):
        choose(read_folder(folder), "conjunctions", FULL)


json_values = st.recursive(
    st.none() | st.integers() | st.text() | st.sampled_from(["code", "markdown", "def f(:"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                ["source", "cell_type", "metadata", "nbgrader", "grade_id", "id", "attachments"]
            ),
            inner,
        )
    ),
    max_leaves=8,
)


@given(st.binary() | st.lists(json_values).map(lambda cells: json.dumps({"cells": cells}).encode()))
def test_any_file_is_read_or_refused_with_a_cause(data):
    try:
        assert parse_work(NAME, data, FULL).answers == {}
    except Unreadable as problem:
        assert NAME in str(problem)


@given(
    st.lists(
        st.dictionaries(
            st.sampled_from(["source", "cell_type", "metadata", "id", "attachments"]), json_values
        ),
        max_size=3,
    )
)
def test_no_cell_however_malformed_stops_the_marking(cells):
    notebook = json.dumps({"cells": [code("def learn_conjunction(): 1 / 0"), *cells]}).encode()
    assert score_files({NAME: notebook}, grading(engine="kernel")).verdict.score == 0


@given(st.text("()[]:'\"\\ \n\t#%!=x1", max_size=30))
def test_garbage_between_two_functions_loses_neither(garbage):
    source = f"def a():\n    return 1\n\n# break\nz {garbage}\n\n\ndef b():\n    return 2\n"
    assert {"a", "b"} <= {statement.function for statement in split(source, "file")[0]}
