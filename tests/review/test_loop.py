import pytest

import corrigo
from corrigo import CorrigoError
from corrigo.review.loop import LARGEST_BATCH, BatchSize


@pytest.mark.parametrize("batch", [1, 4, "auto"])
def test_a_budget_counts_answers_and_not_skips(either, answer_rightly, batch):
    project, truth = either
    for number, question in enumerate(project.review(budget=7, batch=batch)):
        if number % 3:
            answer_rightly(project, truth, [question])
        else:
            project.skip(question.id)
    assert (project.summary()["answers"], project.summary()["skips"]) == (7, 4)


def test_the_loop_ends_as_soon_as_the_uncertainty_is_low_enough(either, answer_rightly):
    project, truth = either
    target = 0.85 * project.uncertainty()
    for question in project.review(uncertainty=target, batch=1):
        assert project.uncertainty() > target
        answer_rightly(project, truth, [question])
    assert project.uncertainty() <= target


def twins():
    graph = corrigo.FactorGraph()
    graph.add_agreements([graph.add_variables(2, 2)], 1, 0)
    return corrigo.infer(graph)


def test_a_question_that_its_batch_has_settled_is_dropped():
    project = twins()
    assert len([project.answer(question.id, 1) for question in project.review(budget=2, batch=2)]) == 1


def test_questions_left_unanswered_come_once():
    assert sorted(question.subject for question in twins().review(budget=9, batch=1)) == [(0,), (1,)]


@pytest.mark.parametrize(
    ("batch", "waits", "size"),
    [
        ("auto", [0.02] * 9, 1),
        ("auto", [0.02, 3, 0.02], 1),
        ("auto", [0.35] * 9, 4),
        ("auto", [60] * 9, LARGEST_BATCH),
        (3, [60] * 9, 3),
    ],
)
def test_the_batch_doubles_until_the_wait_is_acceptable(batch, waits, size):
    sizing = BatchSize(batch)
    for wait in waits:
        sizing.waited(wait)
    assert sizing.size == size


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda project: project.review(budget=-1), "A budget"),
        (lambda project: project.review(uncertainty=float("nan")), "A target uncertainty"),
        (lambda project: project.review(batch=0), "A batch"),
        (lambda project: project.ask(2.5), "Cannot ask"),
        (lambda project: project.ask(seed=-1), "A seed"),
        (lambda project: project.ask(audit="best"), "Unknown sampling"),
        (lambda project: project.cross_validate(1), "at least 2 folds"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(CorrigoError, match=message):
        mistake(twins())
