"""The point-estimate score (Eisenstein and Barzilay 2008, §3.1), which is Utiyama and Isahara's (2001) at θ0 = 1."""

from collections.abc import Sequence

from speechseg.topic.methods.bayes import borrowed_count, lexical_objective
from speechseg.topic.options import TopicOptions
from speechseg.topic.prior.model import Prior
from speechseg.topic.scores import point_estimate
from speechseg.topic.search.request import Request
from speechseg.topic.search.solve import Solution, Solver


def segment(requests: Sequence[Request], options: TopicOptions, prior: Prior) -> list[Solution]:
    theta0 = 1.0 if options.theta0 is None else options.theta0
    solutions = []
    for request in requests:
        discourse = request.discourse
        score = point_estimate(theta0, discourse.local_vocabulary, len(discourse.terms))
        solver = Solver(request, lexical_objective(discourse, score))
        # As θ0 falls, every cut raises this score, so no one penalty could choose the count.
        solutions.append(solver.solution(solver.boundaries(borrowed_count(request))))
    return solutions
