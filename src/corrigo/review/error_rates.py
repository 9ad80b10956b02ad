"""What a sample says of the error rates of some strata.

Errors are rare, and a stratum may show none. So the model's own doubt is the prior, and a wide one: a stratum's
log-odds of error are the model's, plus a shift that all strata share, plus a shift of its own.
"""

import numpy as np

from corrigo.kernels import Array

SHARED_SPREAD, OWN_SPREAD = 1.2, 1.0
_SHIFTS = np.linspace(-6, 6, 49)
_LOG_ODDS, _STEP = np.linspace(-16, 8, 481, retstep=True)


def plausible_rates(doubts: Array, drawn: Array, wrong: Array, cases: int, random: np.random.Generator) -> Array:
    """[stratum, case]: draws from the posterior, when `wrong` of the decisions `drawn` were wrong. It is on a grid."""
    likelihoods = wrong[:, None] * _LOG_ODDS - drawn[:, None] * np.logaddexp(0, _LOG_ODDS)
    centres = np.log(doubts / (1 - doubts)) + _SHIFTS[:, None]
    priors = np.exp(-(((_LOG_ODDS - centres[:, :, None]) / OWN_SPREAD) ** 2) / 2)
    masses = (priors * np.exp(likelihoods - likelihoods.max(axis=1, keepdims=True))).cumsum(axis=2)
    evidence = np.log(masses[:, :, -1] + 1e-300).sum(axis=1) - (_SHIFTS / SHARED_SPREAD) ** 2 / 2
    chances = np.exp(evidence - evidence.max())
    counts = random.multinomial(cases, chances / chances.sum())
    points = [
        [mass.searchsorted(mass[-1] * random.random(count)) for mass in of_shift]
        for of_shift, count in zip(masses, counts, strict=True)
    ]
    log_odds = _LOG_ODDS[np.concatenate(points, axis=1)] + _STEP * (random.random((len(doubts), cases)) - 0.5)
    rates: Array = 1 / (1 + np.exp(-log_odds))
    return rates
