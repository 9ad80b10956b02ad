from xml.etree import ElementTree

import polars as pl
import pytest

import corrigo
from corrigo import CorrigoError
from corrigo.demo import wrong_pairs


def final(curves, column):
    return dict(curves.group_by(column).agg(pl.col("quality").last()).rows())


def test_a_simulation_is_a_review_that_leaves_the_project_alone(contacts_project, people, answer_rightly):
    truth, saved = people[1], contacts_project.read_bytes()
    with corrigo.open(contacts_project) as project:
        curves = project.simulate(truth, answers=20, strategies=["random", "auto"], batches=[5])
        curves = curves.filter(strategy="auto")
        assert contacts_project.read_bytes() == saved
        answer_rightly(project, truth, project.review(budget=20, batch=5))
        together, apart = wrong_pairs(project.result(), dict(truth.rows()))
        true_pairs = sum(size * (size - 1) // 2 for size in truth["entity"].unique_counts())
        assert curves["answers"].to_list() == list(range(21))
        assert curves["quality"][-1] == pytest.approx(1 - (together + apart) / (2 * true_pairs + together - apart))
        assert curves["uncertainty"][-1] == pytest.approx(project.uncertainty())


def test_it_starts_from_the_feedback_already_given(chains, answer_rightly):
    project, truth = chains
    answer_rightly(project, truth, project.ask(10))
    assert project.simulate(truth, answers=1)["uncertainty"][0] == pytest.approx(project.uncertainty(), abs=0.01)


def test_guided_questions_beat_random_ones_and_right_answers_beat_wrong(chains):
    project, truth = chains
    quality = final(project.simulate(truth, answers=40), "strategy")
    assert min(quality["auto"], quality["goodness"]) > quality["random"]
    quality = final(project.simulate(truth, answers=40, strategies=["auto"], wrong_rates=[0, 0.3, 1]), "wrong_rate")
    assert quality[0] > quality[0.3] > quality[1]


def test_what_the_truth_does_not_know_is_skipped(either):
    project, truth = either
    curves = project.simulate(truth.gather_every(2), answers=5, strategies=["auto"])
    assert curves["answers"].max() == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,cluster\nr1,1\n", "needs the columns id and entity"),
        ("id,entity\nr1,1\nnobody,2\n", "nobody"),
        ("id,entity\nr1,1\nr1,2\n", "more than one entity for id 'r1'"),
        ("id,entity\nr1,1\n,2\n", "no id"),
        ("id,entity\nr1,\nr2,\n", "gives no entity"),
    ],
)
def test_a_bad_truth_is_refused(people, tmp_path, text, message):
    (tmp_path / "truth.csv").write_text(text)
    with pytest.raises(CorrigoError, match=message):
        people[0].simulate(tmp_path / "truth.csv")


@pytest.mark.parametrize(("row", "message"), [(("x", 0), "variable 'x'"), ((0, 7), "no such state")])
def test_a_graphs_truth_must_name_its_variables_and_states(chains, row, message):
    with pytest.raises(CorrigoError, match=message):
        chains[0].simulate(pl.DataFrame([row], ["variable", "state"], orient="row"))


def test_the_picture_has_each_curve_and_keeps_text_as_text(tmp_path):
    rows = [("<b>&", 1, 0.0, "accuracy", count, 0.5 + count / 8, 9.0) for count in range(5)]
    columns = ["strategy", "batch", "wrong_rate", "metric", "answers", "quality", "uncertainty"]
    corrigo.draw_curves(pl.DataFrame(rows, columns, orient="row"), tmp_path / "curves.svg")
    svg = ElementTree.parse(tmp_path / "curves.svg")
    quality, flat, _ = (line.get("points") for line in svg.iterfind(".//{*}polyline"))
    assert quality == "0,220 82.5,165 165,110 247.5,55 330,0"
    assert len({point.split(",")[1] for point in flat.split()}) == 1
    assert "<b>&, batch 1, 0% wrong" in [text.text for text in svg.iterfind(".//{*}text")]
