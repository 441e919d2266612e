"""The default: the Bayesian lexical score plus a boundary prior.

    Σ over segments [λ log p_dcm(segment) + γ log share(segment)] + Σ over boundaries [log p(here | cues) - penalty]

Words come in bursts, so the DCM overstates its evidence, and the more so the longer the text. λ and the penalty
therefore follow the document's size, which lets one setting serve a voicemail and a long meeting.
"""

from collections.abc import Sequence

import numpy as np

from speechseg.topic.arrays import Floats, log_sum_exp
from speechseg.topic.cues.collect import Cues, collect_cues
from speechseg.topic.cues.unsupervised import unsupervised_log_odds
from speechseg.topic.discourse import HORIZON_WORDS, Discourse
from speechseg.topic.lattice import Lattice
from speechseg.topic.options import TopicOptions
from speechseg.topic.prior import Prior
from speechseg.topic.request import Request
from speechseg.topic.scores import dcm
from speechseg.topic.solve import Objective, Solution, solve

REFERENCE_TERMS = 2000
SIZE_EXPONENT = 0.5
LENGTH_WEIGHT = 1.0
TEMPERATURE = 1.5
PENALTY = -3.0


def segment(requests: Sequence[Request], options: TopicOptions, prior: Prior) -> list[Solution]:
    solutions = []
    for request in requests:
        discourse = request.discourse
        gain = boundary_gain(discourse, collect_cues(discourse), options, prior)
        solutions.append(solve(request, objective(discourse, gain, options.theta0 or prior.theta0, prior)))
    return solutions


def boundary_gain(discourse: Discourse, cues: Cues, options: TopicOptions, prior: Prior) -> Floats:
    """The log-probability of each position, given that one boundary falls within the horizon."""

    def log_odds(without: Sequence[str]) -> Floats:
        if options.unsupervised:
            return unsupervised_log_odds(discourse, cues.without(without))
        return prior.log_odds(discourse, cues, without)

    if len(discourse) == 1:
        return np.zeros(2)
    return log_odds(options.without) - (
        log_sum_exp(log_odds([*options.without, "layout"])[1:-1]) - np.log(max(discourse.size / HORIZON_WORDS, 1))
    )


def objective(discourse: Discourse, gain: Floats, theta0: float, prior: Prior) -> Objective:
    lexical_weight = (REFERENCE_TERMS / discourse.horizon_terms) ** SIZE_EXPONENT / prior.weight
    score = dcm(theta0, discourse.local_vocabulary, len(discourse.terms))

    def segments(lattice: Lattice) -> Floats:
        band = score.band(discourse, lattice)
        band *= lexical_weight
        band += LENGTH_WEIGHT * np.log((lattice.spans(discourse.place) + 1) / (min(discourse.size, HORIZON_WORDS) + 1))
        return band

    return Objective(segments, gain, PENALTY + prior.penalty, TEMPERATURE)
