"""A supervised local classifier (Hakkani-Tür et al., §1.2.2): each gap is judged alone, with no segment score.

It is the prior's logistic model, without the network, on tf-idf cosine, lexical chains, cue words and the speech cues.
"""

from collections.abc import Sequence

from speechseg.topic.cues.collect import collect_cues
from speechseg.topic.options import TopicOptions
from speechseg.topic.prior.model import Prior
from speechseg.topic.search.request import Request
from speechseg.topic.search.solve import Solution, peak_objective, peak_spacing, solve

THRESHOLD = -2.5


def segment(requests: Sequence[Request], options: TopicOptions, prior: Prior) -> list[Solution]:
    solutions = []
    for request in requests:
        discourse = request.discourse
        cues = collect_cues(discourse, options.event_tolerance).without(options.without)
        odds = prior.log_odds(discourse, cues, prior.conditions[cues.condition])
        solutions.append(solve(request, peak_objective(discourse, odds, THRESHOLD, peak_spacing(request))))
    return solutions
