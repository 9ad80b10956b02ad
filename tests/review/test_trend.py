import numpy as np
import pytest

from corrigo.model import Outlook
from corrigo.review.history import Forecast, Outcome
from corrigo.review.trend import MOST_POINTS, _gamma_quantile, trend

NOW = Outlook(uncertainty=5.0, errors=10.0, scale=1000.0)


def outcomes(count, agreed):
    return [Outcome(Forecast("same", 0.2, Outlook(500.0 - each, 20.0, 1000.0)), agreed, 0) for each in range(count)]


def test_without_answers_the_only_point_is_the_models_own_view():
    (point,) = trend([], NOW)
    assert (point["answers"], point["uncertainty"], point["quality"]) == (0, 5.0, 0.99)
    assert point["low"] < point["quality"] < point["high"] <= 1


def test_a_long_review_is_thinned_and_keeps_both_ends():
    points = trend(outcomes(400, True), NOW)
    assert len(points) == MOST_POINTS
    assert [(point["answers"], point["uncertainty"]) for point in (points[0], points[-1])] == [(0, 500), (400, 5)]


def test_surprising_answers_lower_the_estimate():
    pleased, surprised = (trend(outcomes(40, agreed), NOW)[-1] for agreed in (True, False))
    assert surprised["high"] < pleased["low"]


@pytest.mark.parametrize("shape", [1, 5, 41])
def test_the_quantiles_match_those_of_a_sample(shape):
    sample = np.random.default_rng(0).gamma(shape, 1 / shape, 100_000)
    assert [_gamma_quantile(shape, share) for share in (0.05, 0.95)] == pytest.approx(
        np.quantile(sample, [0.05, 0.95]), abs=0.04
    )
