"""A proof on the feedback page, beside JupyterLab's rendering of the same cells."""

import base64
import io
import json
import re
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import image

from sqcourse.authoring import typesetting
from sqcourse.course import notebooks
from support.browser import chromium, jupyter_lab, tab
from support.courses import solved, submit
from support.hand_ins import after, text
from support.pages import feedback_file, parsed, sqcourse

AWKWARD = [
    "So we have\n$$\na\n+ b\n- c\n$$\nand that ends it.",
    "\\begin{align}\na &= b && \\text{(by Hoeffding)} \\\\\n&\\le c \\tag{2}\n\\end{align}",
    "First \\begin{align*} a &= b \\end{align*} and then more.",
    "\\begin{aligned}[t] a &= b \\\\[4pt] c &= d \\end{aligned}",
    "\\begin{eqnarray} a &=& b \\\\ &\\le& c \\nonumber \\end{eqnarray}",
    "| gap | bound |\n|---|---|\n| $|v-p|$ | $\\tau$ |",
    "Inline \\\\(a_1 * b_2 * c\\\\) and \\\\[x^2\\\\] too.",
    "$\\newcommand{\\err}{\\mathrm{err}} \\DeclareMathOperator{\\gap}{gap} \\def\\sq#1{#1^2}$",
    "Later, $\\err(h) + \\gap z + \\sq{y}$.",
    "$\\mbox{so } \\text{for $x$ large} \\cancel{y} \\boxed{z}$",
    "$$\\sum_{\\substack{i < d \\\\ j < d}} p \\quad q$$",
    "$$\\begin{cases} 1 & \\text{if a} \\end{cases}$$",
    "$$\\begin{split} a &= b \\\\ &= c \\end{split}$$",
    "One<br>two, x<sub>1</sub><sup>2</sup>, ~~struck~~, **$a$ bold**, [a link](https://example.org).",
    "1. If $a<b$ and $c>d$,\n   $$e_1 = f_2$$\n2. `$code$` costs \\\\$5\n\n> Then $g$.",
    "```\n$typed$\n```\n\n## Part 2\n\n<center><font color='red'>Centred $k$</font></center>",
    "$\\big{(} a \\big{)}$ and $\\bar H$.",
    "$$\\begin{array}{c|c} a & b \\\\ \\hline c & d \\\\ \\hline \\end{array}$$",
    "\\begin{align} p &= q \\label{one} \\tag{7} \\end{align} So \\eqref{one} holds.",
    '<img src="attachment:image.png" width=120> ![scan](scan.png)',
]

# Each formula's letters and digits, and the text, the elements and the pictures around them.
DESCRIBE = """([cell, formula]) => {
    const copy = cell.cloneNode(true);
    copy.querySelectorAll(`${formula}, .jp-InternalAnchorLink`).forEach(each => each.remove());
    const tags = "td, li, sub, sup, br, del, s, strong, a[href^=http], code, blockquote, h2";
    return {
        text: copy.textContent.replace(/\\s+/g, ""),
        tags: [...copy.querySelectorAll(tags)].map(each => each.localName.replace(/^s$/, "del")),
        pictures: [...cell.querySelectorAll("img")].map(each => [each.naturalWidth, each.width]),
        formulas: [...cell.querySelectorAll(formula)].map(each => ({
            block: each.matches(".block, [display=true]"),
            text: [...each.querySelectorAll("math")].map(piece => piece.textContent).join(""),
            rows: each.querySelectorAll("math mtr:has(mtd)").length,
            failed: !!each.querySelector("merror, mjx-merror, code"),
        })),
    };
}"""

EDIT = """([number, source]) =>
    jupyterapp.shell.currentWidget.content.widgets[number].model.sharedModel.setSource(source)"""


def letters(formula):
    plain = unicodedata.normalize("NFKC", formula["text"])
    return formula["block"], formula["failed"], Counter(filter(str.isalnum, plain))


def test_awkward_proofs_look_as_they_do_in_jupyterlab(course, tmp_path):
    image.imsave(drawn := io.BytesIO(), [[0, 1] * 20] * 10, format="png")
    attached = {"image.png": {"image/png": base64.b64encode(drawn.getvalue()).decode()}}
    cells = [text(source, id=f"c{n}", attachments=attached) for n, source in enumerate(AWKWARD)]
    folder = submit(course, "a", after(solved(course), "proof_band", *cells)).parent
    (folder / "scan.png").write_bytes(drawn.getvalue())
    assert sqcourse(course, "grade", "conjunctions") == sqcourse(course, "feedback") == 0
    # JupyterLab sets the cells of a notebook in any order, so the macros are used in a later edit.
    later = next(n for n, source in enumerate(AWKWARD) if source.startswith("Later"))
    cells[later]["source"] = "Later, $x$."
    (folder / "alone.ipynb").write_text(json.dumps(notebooks.document(cells)))
    with chromium() as browser, jupyter_lab(folder, tmp_path) as address:
        with tab(browser, width=390) as page:
            page.goto(feedback_file(course, "a").as_uri())
            ours = page.evaluate(DESCRIBE, [page.query_selector(".written"), ".math"])
            reason = page.locator("mtext", has_text="Hoeffding").bounding_box()
            assert reason["width"] > 4 * reason["height"] and page.outside == []
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        with tab(browser, height=4000) as page:
            page.goto(address("lab/tree/alone.ipynb"))
            page.wait_for_function(
                f"""document.querySelectorAll(".jp-RenderedMarkdown").length == {len(cells)}
                && document.querySelectorAll("mjx-container").length >= 20
                && [...document.querySelectorAll(".jp-RenderedMarkdown img")]
                    .filter(picture => picture.naturalWidth).length == 2"""
            )
            defined = page.locator(".jp-RenderedMarkdown").nth(later - 1).locator("mjx-container")
            defined.wait_for(state="attached")
            page.evaluate(EDIT, [later, AWKWARD[later]])
            page.locator(".jp-RenderedMarkdown math", has_text="gap").wait_for(state="attached")
            page.wait_for_function(
                "n => document.querySelectorAll('mjx-container').length == n",
                arg=len(ours["formulas"]),
            )
            shown = page.query_selector_all(".jp-RenderedMarkdown")
            theirs = [page.evaluate(DESCRIBE, [each, "mjx-container"]) for each in shown]
    assert ours["text"] == "".join(each["text"] for each in theirs)
    for key in ("tags", "pictures"):
        assert ours[key] == [item for each in theirs for item in each[key]]
    assert [each["rows"] for each in ours["formulas"] if each["text"] == "abcd"] == [2]
    formulas = [formula for each in theirs for formula in each["formulas"]]
    assert list(map(letters, ours["formulas"])) == list(map(letters, formulas))


PIECES = [
    *("$", "$$", "\n", "\n\n", " ", "{", "}", "`", "```\n", "*", "| ", "<", ">", "\\", "    "),
    *(
        "<!--",
        "<script>",
        "<div>",
        "<details>",
        "<b ",
        "\n[1]: ",
        r"\\(",
        r"\begin{align}",
        r"\text{",
    ),
]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_no_word_is_dropped(pieces):
    written = "".join(f"{piece} {7000 + n} " for n, piece in enumerate(pieces))
    shown = parsed(str(typesetting.proof(written, {}))).get_text()
    assert set(re.findall(r"7\d{3}", shown)) == {str(7000 + n) for n in range(len(pieces))}


@pytest.mark.parametrize(
    "latex",
    [
        r"\def\a#1{\a{#1#1}}\a x",
        r"\newcommand{\a}[x]{}",
        r"\text{" + "$" * 3,
        r"\let\a\b\let\b\a\b",
    ],
)
def test_a_definition_that_never_ends_is_shown_as_typed(latex):
    assert "\\" in parsed(str(typesetting.proof(f"$${latex}$$", {}))).get_text()


def test_a_macro_from_another_cell_is_known_but_not_to_another_student():
    proofs = {"p": [r"$\eps$"]}
    assert "ε" in typesetting.notebook(proofs, {}, [r"$\def\eps{\varepsilon}$"])["p"]
    assert r"\eps" in typesetting.notebook(proofs, {})["p"]
