"""The topic states of an HMM, from k-means on a corpus's labelled topics (Yamron et al. 1998)."""

from collections.abc import Sequence

import numpy as np

from speechseg.topic.prior.fitting import TopicExample
from speechseg.topic.scores import segment_bags

# A state needs several stories, and keeps only its most telling terms.
MOST_STATES, STORIES_PER_STATE, TERMS_PER_STATE = 100, 4, 150
BACKGROUND_SHARE = 0.8


def fit_topic_states(examples: Sequence[TopicExample]) -> list[dict[str, float]]:
    """For each state, log p(term | state) / (λ p(term)), where the state mixes in the background with weight λ.

    That is 0 for a term that the state has not seen, so such terms are left out.
    """
    from scipy.sparse import csr_array
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfTransformer

    numbers: dict[str, int] = {}
    stories = []
    for example in examples:
        own = np.array([numbers.setdefault(name, len(numbers)) for name in example.discourse.term_names], np.int32)
        stories += [own[bag] for bag in segment_bags(example.discourse, example.boundaries.tolist()) if len(bag)]
    count = min(len({frozenset(story.tolist()) for story in stories}), len(stories) // STORIES_PER_STATE, MOST_STATES)
    if count < 2:
        return []
    terms, story = np.concatenate(stories), np.repeat(np.arange(len(stories), dtype=np.int32), list(map(len, stories)))
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(csr_array((np.ones(len(terms)), (story, terms))))
    cluster = KMeans(count, n_init=3, random_state=0).fit_predict(vectors)[story]
    background, names, states = np.bincount(terms) / len(terms), list(numbers), []
    for number in np.unique(cluster):
        seen, counts = np.unique(terms[cluster == number], return_counts=True)
        scores = np.log1p((1 / BACKGROUND_SHARE - 1) * counts / counts.sum() / background[seen])
        telling = np.argsort(-(counts - 0.9) * scores, kind="stable")[:TERMS_PER_STATE]
        states.append({names[seen[at]]: round(float(scores[at]), 2) for at in telling})
    return states
