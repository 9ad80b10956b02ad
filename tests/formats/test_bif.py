import pytest

from corrigo import CorrigoError
from corrigo.formats.bif import read_bif

ROWS = """  (no, <5) 0.1, 0.9;
  (yes, 5/up) 0.8, 0.2;
  (no, 5/up) 0.4, 0.6;
  (yes, <5) 0.7, 0.3;
"""
NETWORK = f"""network "a garden" {{ property author = "x; y"; }}
variable rain {{ type discrete [ 2 ] {{ yes, no }}; }}
variable hours {{ type discrete[2] {{ <5, 5/up }}; property position = (1, 2); }}
variable grass {{ type discrete [ 2 ] {{ wet, "très sec" }}; }} // a comment
probability ( rain ) {{ table 0.25, 0.75; }}
probability ( hours ) {{ /* another */ table 0.5 0.5; }}
probability ( grass | rain, hours ) {{
{ROWS}}}
"""


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "n.bif").write_text(text, encoding="utf-8")
        return read_bif(tmp_path / "n.bif")

    return read


@pytest.mark.parametrize(
    "rows", [ROWS, "table 0.7 0.8 0.1 0.4 0.3 0.2 0.9 0.6;", ROWS.replace("(no, 5/up)", "default")]
)
def test_rows_go_by_their_labels(read, rows):
    beliefs = read(NETWORK.replace(ROWS, rows)).infer()
    assert beliefs.marginal("grass") == pytest.approx({"wet": 0.375, "très sec": 0.625})
    beliefs.update({"rain": "no", "hours": "5/up"})
    assert beliefs.marginal("grass")["wet"] == pytest.approx(0.4)


def test_a_network_cut_anywhere_is_refused(read):
    for length in range(len(NETWORK.rstrip())):
        with pytest.raises(CorrigoError, match=r"n\.bif"):
            read(NETWORK[:length])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[ 2 ] { yes", "[ 3 ] { yes", "line 2: expected 3 different states of variable 'rain'"),
        ("variable hours", "variable rain", "line 3: variable 'rain' is declared twice"),
        ("( hours )", "( days )", "line 6: variable 'days' has not been declared"),
        ("0.25, 0.75", "0.25, 0.5, 0.25", "line 5: expected 2 probabilities of 'rain', found 3"),
        ("0.25, 0.75", "-0.25, 1.25", "line 5: expected a probability of 'rain', from 0 to 1"),
        ("0.25, 0.75", "nan, 1", "line 5: expected a probability of 'rain', from 0 to 1"),
        ("0.1, 0.9", "0.1, 0.5", "line 8: probabilities of 'grass' sum to 0.6"),
        ("(no, <5)", "(no, <6)", "line 8: expected a state for each of"),
        ("(no, <5)", "(yes, <5)", "line 11: 'grass' has two rows"),
        ("  (no, <5) 0.1, 0.9;\n", "", r"line 7: the table of 'grass' has no row for \['no', '<5'\]"),
    ],
)
def test_a_fault_is_placed(read, old, new, message):
    with pytest.raises(CorrigoError, match=message):
        read(NETWORK.replace(old, new))
