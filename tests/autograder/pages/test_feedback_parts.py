"""The typesetting and the charts that the pages are made of."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqcourse.authoring import formulas, typesetting
from sqcourse.pages import charts
from sqcourse.pages.charts import FRAME
from sqkit.checking.verdicts import Sweep
from support.pages import parsed

PIECES = [
    *("$", "$$", "\n", "\n\n", " ", "{", "}", "`", "(", ")", '"', "&", "|", "*", "x", "\ud800"),
    *(r"\text{", r"\operatorname{", r"\tag{", r"\begin{align}", r"\end{align}", r"\mathrm{"),
    *("<script>", "</math>", "<img src=x onerror=y>", "[a](javascript:b)", "![a](http://b/c)"),
]


def is_inert(html):
    page = parsed(str(html))
    attributes = {name for tag in page.find_all() for name in tag.attrs}
    return not page.select("script, img") and not attributes & {"href", "src", "onerror"}


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_no_text_becomes_a_script_a_link_or_a_request(text):
    for wrapped in (text, f"${text}$", rf"$\text{{{text}}}$", f"$$x$$ ({text})"):
        assert is_inert(typesetting.proof(wrapped, {})) and is_inert(typesetting.comment(wrapped))


@pytest.mark.parametrize(
    "text", ["$a<b$", "$$\na = b\n$$", "so $$a$$ holds", "\\begin{align}\na &= b\n\\end{align}"]
)
def test_maths_is_typeset_as_jupyter_accepts_it(text):
    assert parsed(str(typesetting.proof(text, {}))).select("math")


@pytest.mark.parametrize(
    "latex", [r"\nosuch{<b>}", "{" * 900 + "}" * 900, "x" * 6000, r"\def\a{\a\a}\a"]
)
def test_maths_that_cannot_be_typeset_is_shown_as_typed(latex):
    assert parsed(str(typesetting.proof(f"${latex}$", {}))).code.text == latex


def test_the_deepest_formula_within_the_limits_is_typeset():
    latex = r"\sqrt" * (formulas.MAX_FORMULA // 6 - 1) + " x"
    assert parsed(str(typesetting.proof(f"${latex}$", {}))).select("msqrt")


def test_a_very_long_proof_is_shown_whole_as_typed():
    text = "<b>$x$" * typesetting.MAX_CHARACTERS
    assert parsed(str(typesetting.proof(text, {}))).pre.text == text


def test_a_comment_is_markdown_and_keeps_its_lines():
    page = parsed(str(typesetting.comment("Call `query`.\nThen <stop>.")))
    assert page.p.text == "Call query.\nThen <stop>." and page.br and page.code


amounts = st.floats(1e-9, 1e305) | st.just(0.0)


@given(st.lists(st.tuples(st.floats(1e-3, 1e9), amounts, amounts), min_size=1, max_size=6))
def test_a_plot_stays_in_its_frame_and_has_ticks(rows):
    plot = charts.log_plot(Sweep("Examples", "d", 1, *zip(*rows, strict=True)))
    for x, y, *_ in plot.used + plot.budget:
        assert FRAME.left <= x <= FRAME.right and FRAME.top <= y <= FRAME.bottom
    assert 1 <= len(plot.x_ticks) <= 5 and 1 <= len(plot.y_ticks) <= 5


def test_points_lie_on_the_ticks_that_name_them():
    plot = charts.log_plot(Sweep("Examples", "d", 2, (1, 10, 100), (1e2, 1e4, 1e6), (1e4,) * 3))
    xs, ys = ({label: at for at, label in ticks} for ticks in (plot.x_ticks, plot.y_ticks))
    assert plot.used == [
        (xs["1"], ys["100"], False),
        (xs["10"], ys["10⁴"], False),
        (xs["100"], ys["10⁶"], True),
    ]
    assert ys["100"] - ys["10⁴"] == pytest.approx(ys["10⁴"] - ys["10⁶"], abs=0.2)


@given(st.lists(st.floats(-50, 5000).map(lambda x: round(x, 4))), st.floats(0.1, 5000))
def test_every_mark_is_in_the_bar_that_starts_below_it(marks, most):
    bins = charts.histogram(marks, most)
    ends = [low for low, _ in bins[1:]] + [float("inf")]
    assert len(bins) <= 14 and sum(count for _, count in bins) == len(marks)
    for (low, count), end in zip(bins, ends, strict=True):
        assert count == sum(low <= mark < end for mark in marks)
