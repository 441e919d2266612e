"""Maximum entropy (§1.2.2): logistic regression over n-grams and binned prosody."""

from speechseg.sentence.features.encoder import Labelled
from speechseg.sentence.method import TrainOptions
from speechseg.sentence.methods.classifiers.classifier import Classifier, tuned
from speechseg.sentence.methods.classifiers.scorer import Scorer, fit_maxent

PRIOR_VARIANCES = (0.2, 0.07, 0.5)


class Maxent(Classifier):
    """P(end | x) = sigmoid(Σ λ_i f_i(x)), with a Gaussian prior on λ."""

    name = "maxent"

    @classmethod
    def learn(cls, train: Labelled, dev: Labelled, options: TrainOptions) -> Scorer:
        return tuned(lambda variance: fit_maxent(train, variance, options.seed), PRIOR_VARIANCES, train, dev)
