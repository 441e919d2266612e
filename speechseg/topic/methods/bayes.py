"""BayesSeg (Eisenstein and Barzilay 2008, §3.2 to §3.4): the DCM score alone, with θ0 by Viterbi EM."""

from collections.abc import Iterable, Sequence
from functools import partial

from speechseg.topic.discourse import Discourse
from speechseg.topic.options import TopicOptions
from speechseg.topic.prior.model import Prior
from speechseg.topic.scores import LexicalScore, dcm, fit_dirichlet, segment_bags
from speechseg.topic.search.count import usual_most
from speechseg.topic.search.request import Request
from speechseg.topic.search.solve import Objective, Solution, Solver, solve

FIRST_THETA0 = 0.2
MOST_ROUNDS = 20
CONVERGED = 0.002
# With no count, the paper's uniform prior on segmentations cuts at every burst of a word. So a boundary costs
# PENALTY × terms ** PENALTY_EXPONENT.
PENALTY, PENALTY_EXPONENT = 0.15, 0.75


def segment(requests: Sequence[Request], options: TopicOptions, prior: Prior) -> list[Solution]:
    return viterbi_em(requests, options.theta0)[0]


def viterbi_em(requests: Sequence[Request], fixed: float | None = None) -> tuple[list[Solution], float]:
    """Alternate the best segmentations of all the documents with the θ0 that suits them best."""
    theta0 = fixed or FIRST_THETA0
    for _ in range(MOST_ROUNDS):
        solutions = [solve(request, dcm_objective(request.discourse, theta0)) for request in requests]
        if fixed:
            break
        previous = theta0
        theta0 = fit_theta0(((r.discourse, s.boundaries) for r, s in zip(requests, solutions, strict=True)), theta0)
        if abs(theta0 - previous) <= CONVERGED * previous:
            break
    return solutions, theta0


def fit_theta0(segmentations: Iterable[tuple[Discourse, Sequence[int]]], theta0: float) -> float:
    bags = [
        (bag, round(discourse.local_vocabulary))
        for discourse, boundaries in segmentations
        for bag in segment_bags(discourse, boundaries)
    ]
    return fit_dirichlet(bags, theta0)


def lexical_objective(discourse: Discourse, score: LexicalScore) -> Objective:
    penalty = PENALTY * discourse.horizon_terms**PENALTY_EXPONENT
    return Objective(
        partial(score.band, discourse), penalty=penalty, temperature=max(penalty / 4, 1), most=usual_most(discourse)
    )


def dcm_objective(discourse: Discourse, theta0: float) -> Objective:
    return lexical_objective(discourse, dcm(theta0, discourse.local_vocabulary, len(discourse.terms)))


def borrowed_count(request: Request) -> int:
    """For methods with no rule of their own: the given count, or the one that the DCM finds in this document alone."""
    return request.count or len(Solver(request, dcm_objective(request.discourse, FIRST_THETA0)).boundaries()) + 1
