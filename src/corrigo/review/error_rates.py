"""What a sample says of the error rates of some strata.

Errors are rare, and a stratum may show none. So the model's own doubts are the prior, and a wide one. On the scale of
log-odds, the true rates may all be shifted from them, they may fall more or less steeply, and each may stray alone.
"""

import numpy as np

from corrigo.kernels import Array

SHIFT_SPREAD, OWN_SPREAD = 2.0, 1.0
PIVOT = -2.0  # the log-odds that a change of slope leaves alone
# Each slope with its chance. At 0 the doubts say nothing, as when the model is sure and wrong.
SLOPES = {0.0: 0.04, 0.3: 0.02, 0.6: 0.08, 0.8: 0.23, 1.0: 0.33, 1.25: 0.22, 1.6: 0.08}
# The posterior is worked out on a grid: of shifts, slopes and log-odds.
_SHIFTS, _SLOPES = (axis.reshape(-1, 1) for axis in np.meshgrid(np.linspace(-5, 5, 17), list(SLOPES)))
_LOG_PRIORS = np.log([SLOPES[slope] for slope in _SLOPES.flat]) - (_SHIFTS.ravel() / SHIFT_SPREAD) ** 2 / 2
_LOG_ODDS, _STEP = np.linspace(-24, 8, 257, retstep=True)


def plausible_rates(doubts: Array, drawn: Array, wrong: Array, cases: int, random: np.random.Generator) -> Array:
    """[stratum, case]: draws from the posterior, when `wrong` of the decisions `drawn` were wrong."""
    likelihoods = wrong[:, None] * _LOG_ODDS - drawn[:, None] * np.logaddexp(0, _LOG_ODDS)
    centres = PIVOT + _SHIFTS + _SLOPES * (np.log(doubts / (1 - doubts)) - PIVOT)
    strays = (_LOG_ODDS - centres.clip(_LOG_ODDS[0] + 4, _LOG_ODDS[-1] - 4)[:, :, None]) / OWN_SPREAD
    masses = np.exp(likelihoods - likelihoods.max(axis=1, keepdims=True) - strays**2 / 2).cumsum(axis=2) + 1e-300
    evidence = np.log(masses[:, :, -1]).sum(axis=1) + _LOG_PRIORS
    chances = np.exp(evidence - evidence.max())
    counts = random.multinomial(cases, chances / chances.sum())
    points = [
        [mass.searchsorted(mass[-1] * random.random(counts[cell])) for mass in masses[cell]]
        for cell in np.flatnonzero(counts)
    ]
    log_odds = _LOG_ODDS[np.concatenate(points, axis=1)] + _STEP * (random.random((len(doubts), cases)) - 0.5)
    rates: Array = 1 / (1 + np.exp(-log_odds))
    return rates
