"""Documents in, titled topics out."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from speechseg.language.stopwords import stop_words
from speechseg.registry import resolve
from speechseg.topic.cohesion import cohesion_curve
from speechseg.topic.discourse import Discourse
from speechseg.topic.methods import METHODS
from speechseg.topic.options import TopicOptions
from speechseg.topic.prior.model import Prior, bundled_prior
from speechseg.topic.records import TopicDocument, TopicResult
from speechseg.topic.search.request import Request
from speechseg.topic.search.solve import Objective, Solution, Solver
from speechseg.topic.titles.phrases import name_topics
from speechseg.transcript import Topic

DEFAULTS = TopicOptions()


def segment_topics(
    documents: Sequence[TopicDocument], options: TopicOptions = DEFAULTS, prior: Mapping[str, Any] | None = None
) -> list[TopicResult]:
    """A result for each document. `prior` is what `train_prior` returned; None is the bundled one."""
    model = bundled_prior() if prior is None else Prior.from_json(prior)
    method = METHODS.find(options.method)
    segment = resolve(method.segment)
    spoken = [index for index, document in enumerate(documents) if document.sentences]
    results = [TopicResult()] * len(documents)
    for batch in [spoken] if method.corpus_wide else [[index] for index in spoken]:
        requests = [Request(Discourse(documents[index]), options) for index in batch]
        for index, request, solution in zip(batch, requests, segment(requests, options, model), strict=True):
            results[index] = _result(request, solution)
    return results


def check_request(document: TopicDocument, options: TopicOptions) -> None:
    """Raise the InputError that `segment_topics` would if no topics can have this count and these lengths."""
    if document.sentences:
        request = Request(Discourse(document), options)
        if request.limited:
            Solver(request, Objective(penalty=1)).boundaries()


def _result(request: Request, solution: Solution) -> TopicResult:
    discourse, warnings = request.discourse, list(request.warnings)
    if not stop_words(discourse.language):
        warnings.append(
            f'there is no stop list for the language "{discourse.language}", so topics and titles may be poor'
        )
    spans = list(pairwise([0, *solution.boundaries, len(discourse)]))
    starts, ends = discourse.clock
    topics = [
        Topic(
            first,
            title,
            float(starts[first]) if discourse.timed else None,
            float(ends[stop]) if discourse.timed else None,
            keywords,
            None if confidence is None else round(confidence, 3),
        )
        for (first, stop), (title, keywords), confidence in zip(
            spans, name_topics(discourse, spans), [None, *solution.confidences], strict=True
        )
    ]
    cohesion = tuple(cohesion_curve(discourse)[1:-1].round(3).tolist())
    return TopicResult(tuple(topics), cohesion, tuple(warnings), solution.cue_words)
