"""A linear support vector machine (§1.2.2) over n-grams and binned prosody."""

from speechseg.sentence.features.encoder import Labelled
from speechseg.sentence.method import TrainOptions
from speechseg.sentence.methods.classifiers.classifier import Classifier, tuned
from speechseg.sentence.methods.classifiers.scorer import Scorer, fit_linear

COSTS = (0.05, 0.015, 0.15)


class Svm(Classifier):
    """Minimises ‖w‖² / 2 + C Σ max(0, 1 - y w·x). Calibration turns the margin into a posterior."""

    name = "svm"

    @classmethod
    def learn(cls, train: Labelled, dev: Labelled, options: TrainOptions) -> Scorer:
        from sklearn.svm import LinearSVC

        def learn(cost: float) -> Scorer:
            machine = LinearSVC(C=cost, loss="hinge", dual=True, tol=0.1, max_iter=40, random_state=options.seed)
            return fit_linear(machine, train)

        return tuned(learn, COSTS, train, dev)
