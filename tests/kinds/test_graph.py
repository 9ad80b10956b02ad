import pytest

import corrigo
from corrigo import CorrigoError
from corrigo.kinds.graph_model import GraphModel


@pytest.fixture
def graph():
    """`left` and `right` must be equal, and lean on `cause`, which nobody can be asked about."""
    graph = corrigo.FactorGraph()
    graph.add_variable("cause", ["off", "on"], justifiable=False)
    graph.add_variables(["left", "right"], ["off", "on"])
    graph.add_variable("die", 3)
    graph.add_agreements([["cause", "left"], ["cause", "right"]], 2)
    graph.add_agreements([["left", "right"]], 1, 0)
    graph.add_factor(["die"], [9, 1, 0])
    return graph


def question_ids(project):
    return {question.subject[0]: question.id for question in project.ask(10, strategy="entropy")}


def test_only_open_justifiable_variables_are_asked_about(graph):
    project = corrigo.infer(graph)
    assert set(question_ids(project)) == {"left", "right", "die"}
    project.answer(question_ids(project)["left"], "on")
    (question,) = project.ask(10)
    assert (question.subject, question.options) == (("die",), (0, 1, 2))
    assert question.belief == pytest.approx({0: 0.9, 1: 0.1, 2: 0})


@pytest.mark.parametrize("method", ["auto", "exact", "bp", "gibbs"])
def test_an_answer_binds_across_reopening_until_it_is_undone(graph, tmp_path, method):
    with corrigo.infer(graph, method=method, sweeps=500, project=tmp_path / "p") as project:
        answer = project.answer(question_ids(project)["left"], "on")
    with corrigo.open(tmp_path / "p") as project:
        assert project.marginal("right") == {"off": 0, "on": 1}
        assert project.marginal("cause")["on"] == pytest.approx(0.8, abs=0.01)
        project.undo(answer)
        assert 0 < project.marginal("right")["on"] < 1


def test_another_persons_answer_is_only_evidence(graph):
    project = corrigo.infer(graph)
    project.answer(question_ids(project)["left"], "on", user="ana")
    assert 0.6 < project.marginal("right")["on"] < 0.99


def test_the_newer_of_two_contradicting_answers_holds(graph):
    project = corrigo.infer(graph)
    ids = question_ids(project)
    older, newer = project.answer(ids["left"], "on"), project.answer(ids["right"], "off")
    assert project.conflicts() == [(older, newer)]
    assert project.marginal("left")["off"] == 1
    project.undo(newer)
    assert (project.conflicts(), project.marginal("right")["on"]) == ([], 1)


def test_an_answer_that_the_graph_rules_out_is_refused(graph):
    project = corrigo.infer(graph)
    with pytest.raises(CorrigoError, match="rule out 2 for 'die'"):
        project.answer(question_ids(project)["die"], 2)
    assert project.feedback() == []


def test_evidence_leaves_the_callers_graph_alone(graph):
    project = corrigo.infer(graph, evidence={"left": "on"})
    assert project.result().row(1) == ("cause", "on", pytest.approx(0.8), "exact")
    assert project.most_probable().rows() == [("cause", "on"), ("left", "on"), ("right", "on"), ("die", "0")]
    assert graph.infer().marginal("left")["on"] == pytest.approx(0.5)


def test_variables_are_found_by_name_or_state(graph):
    project = corrigo.infer(graph, evidence={"left": "on"})
    assert project.search("RIGHT on").rows == [
        {"subject": ["right"], "variable": "right", "state": "on", "confidence": 1}
    ]
    total, rows = project.search(offset=1, limit=1)
    assert (total, [row["variable"] for row in rows]) == (4, ["die"])


def test_an_explanation_compares_the_beliefs_with_and_without_feedback(graph):
    project = corrigo.infer(graph)
    answer = project.answer(question_ids(project)["left"], "on")
    explanation = project.explain("right")
    assert explanation.evidence[0] == {"option": "on", "probability": 1, "without_feedback": 0.5}
    assert [verdict.feedback.id for verdict in explanation.feedback] == [answer]


def test_beliefs_saved_without_the_unaided_marginals_work_them_out(graph):
    project = corrigo.infer(graph)
    project.answer(question_ids(project)["die"], 1)
    live = project.feedback()
    model = GraphModel(graph.infer(), live=live)
    saved = {name: array for name, array in model.beliefs().items() if name != "unaided"}
    restored = GraphModel(model.inferred, live=live, saved=saved)
    assert restored.holds(live[0])
    assert restored.opinion(live[0]).chance == pytest.approx(0.1)
