import csv
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sqref
from sqkit import (
    DNF,
    ArgumentError,
    Conjunction,
    ExampleOracle,
    StatOracle,
    error,
    read_csv,
    read_mushroom,
    tables,
)

FRUIT = "colour,shop,ripe\nred,café,yes\ngreen,café,no\nred,farm,no\nred,café,yes\n"
NAMES = ("colour=green", "colour=red", "shop=café", "shop=farm")
# Two made-up mushrooms.
CAPS = (
    "e,b,f,b,t,n,a,c,b,k,e,?,f,f,n,n,p,n,n,c,k,a,g\np,c,g,r,f,y,d,w,n,h,t,z,y,k,o,e,u,y,t,z,u,y,d\n"
)


@pytest.fixture
def save(tmp_path):
    def write(text):
        path = tmp_path / "table.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write


@pytest.mark.parametrize(
    "text",
    [
        FRUIT,
        "\ufeff" + FRUIT.replace("\n", "\r\n"),
        FRUIT.replace("\n", "\r"),
        FRUIT.replace(",", ";"),
        FRUIT.replace(",", "\t"),
        FRUIT.replace(",", " ,\u00a0"),
        FRUIT.replace("\n", ",,\n"),
        "\n" + FRUIT.replace("no\n", "no\n,,\n\n"),
        FRUIT.replace("café", ' "cafe\u0301"', 1),
        FRUIT.replace("ripe", "Ripe"),
    ],
)
def test_a_table_as_people_save_it(save, text):
    table = read_csv(save(text), "ripe", "yes")
    x = table.distribution.points
    assert table.names == NAMES
    assert x.astype(int).tolist() == [[0, 1, 1, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 1, 1, 0]]
    assert table.target(x).tolist() == [1, -1, -1, 1]


def test_a_hypothesis_prints_with_the_names(save):
    table = read_csv(save(FRUIT), "ripe", "yes")
    h = sqref.learn_conjunction(StatOracle(table.target, table.distribution), 0.1)
    assert str(h.named(table.names)) == "colour≠green ∧ colour=red ∧ shop=café ∧ shop≠farm"
    assert table.target(np.array([[0] * 4, [1] * 4])).tolist() == [-1, -1]
    with pytest.raises(ArgumentError, match="'shop=café', 'shop=farm'"):
        table.literal("shop=mall")


def test_no_header_blanks_and_case(save):
    table = read_csv(save("1,A\n0,a\n0,\n"), 0, 1, header=False, match_case=True)
    assert table.names == ("c1=(blank)", "c1=A", "c1=a")
    assert table.target(table.distribution.points).tolist() == [1, -1, -1]


cells = st.text('ab,;"é=', min_size=1, max_size=3)


@given(
    rows=st.dictionaries(st.tuples(cells, cells, cells), st.booleans(), min_size=1),
    sep=st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_saves_is_read_back(tmp_path_factory, rows, sep):
    path = tmp_path_factory.mktemp("csv") / "table.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        lines = [[*row, label] for row, label in rows.items()]
        csv.writer(file, delimiter=sep).writerows([["p", "q", "r", "y"], *lines])
    table = read_csv(path, "y", str(lines[0][3]))
    x = table.distribution.points
    for point, label, line in zip(x, table.target(x), lines, strict=True):
        assert [table.names[i][2:] for i in np.flatnonzero(point)] == line[:3]
        assert (label > 0) == (line[3] == lines[0][3])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FRUIT + "\nred,farm,yes\n", "Lines 4 and 7 have the same features"),
        (FRUIT + "Red,farm,no\n", "'red' on line 2 and 'Red' on line 6"),
        (FRUIT + "red,farm\n", "Line 6 has 2 cells"),
        (FRUIT + "blue,farm,\n", "Line 6 has no label"),
        (FRUIT + 'red,"farm,no\n', "Line 6 is not valid CSV"),
        (FRUIT + FRUIT, "Line 6 repeats the header"),
        ("Survey,,\n" + FRUIT, "Remove any title"),
        (FRUIT.replace("shop", "colour"), "its own name"),
        (FRUIT.partition("\n")[2], "header=False"),
        (FRUIT.replace("yes", "y"), "The labels are 'no', 'y'"),
        ("colour,ripe\n", "needs a row of data"),
        (" \n", "is empty"),
        (FRUIT.encode("cp1252"), "Save it as CSV UTF-8"),
        ("a,ripe\nb,yes\n".encode("utf-16-le"), "Save it as CSV UTF-8"),
    ],
)
def test_a_faulty_table_gets_a_message_that_names_the_cause(save, text, message):
    with pytest.raises(ArgumentError, match=re.escape(message)):
        read_csv(save(text), "ripe", "yes")


def test_limits_and_missing_files(save, tmp_path, monkeypatch):
    with pytest.raises(ArgumentError, match="Cannot read"):
        read_csv(tmp_path / "absent.csv", "ripe", "yes")
    with pytest.raises(ArgumentError, match="'id' has 8,000 values"):
        read_csv(save("id,ripe\n" + "".join(f"{i},yes\n" for i in range(8000))), "ripe", "yes")
    monkeypatch.setattr(tables, "MAX_BYTES", 10)
    with pytest.raises(ArgumentError, match="too large"):
        read_csv(save(FRUIT), "ripe", "yes")


def test_mushroom_codes_become_words_with_or_without_a_header(save):
    plain = read_mushroom(save(CAPS))
    assert {"odor=none", "odor=fishy", "stalk-root=missing", "habitat=woods"} < set(plain.names)
    columns = ["poisonous", *dict.fromkeys(name.split("=")[0] for name in plain.names)]
    lines = [columns, *(line.split(",") for line in CAPS.split())]
    headed = read_mushroom(save("\n".join(",".join(reversed(line)) for line in lines)))
    assert headed.names == plain.names
    assert headed.target(plain.distribution.points).tolist() == [1, -1]


@pytest.mark.parametrize(
    ("text", "message"),
    [(FRUIT, "23 columns"), (CAPS.replace("z,u,y,d", "z,u,y,q"), "Line 2 has 'q' for habitat")],
)
def test_another_file_is_not_mushroom(save, text, message):
    with pytest.raises(ArgumentError, match=message):
        read_mushroom(save(text))


@pytest.fixture(scope="module")
def mushroom(mushroom_file):
    return read_mushroom(mushroom_file)


def test_the_published_rules_miss_what_was_published(mushroom):
    x, has = mushroom.distribution.points, mushroom.literal
    assert x.shape == (8124, 117)
    rules = [
        [~has("odor=almond"), ~has("odor=anise"), ~has("odor=none")],
        [has("spore-print-color=green")],
        [
            has("odor=none"),
            has("stalk-surface-below-ring=scaly"),
            ~has("stalk-color-above-ring=brown"),
        ],
        [has("habitat=leaves"), has("cap-color=white")],
    ]
    poisonous = mushroom.target(x) < 0
    flagged = [DNF(rules[:count])(x) > 0 for count in (1, 2, 3, 4)]
    assert [(poisonous & ~each).sum() for each in flagged] == [120, 48, 8, 0]
    assert (flagged[-1] == poisonous).all()


def test_a_decision_list_learns_mushroom_at_forty_percent_noise(mushroom):
    examples = ExampleOracle(mushroom.target, mushroom.distribution, 0.4, rng=0)
    h = sqref.rcn_from_sq(sqref.decision_list_learner(), examples, 0.005, 0.05, 0.4)
    assert 1 - error(h, mushroom.target, mushroom.distribution) >= 0.9941


def test_edible_is_not_a_conjunction(mushroom):
    x = mushroom.distribution.points
    edible = x[mushroom.target(x) > 0]
    always = [mushroom.literal(name) for name in mushroom.names]
    tightest = Conjunction(e for each in always for e in (each, ~each) if e(edible).all())
    assert error(tightest, mushroom.target, mushroom.distribution) > 0
