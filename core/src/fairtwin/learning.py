"""Algorithm 1 of "Contrastive Examples for Addressing the Tyranny of the Majority", for any chain of steps."""

from __future__ import annotations

from dataclasses import dataclass

from fairtwin.classifying import ClassifierLearner
from fairtwin.components import Classifier, Wrapper
from fairtwin.context import Context
from fairtwin.data.dataset import Dataset
from fairtwin.method import Method
from fairtwin.models import Learner, Model


def train(data: Dataset, method: Method, classifier: Classifier, context: Context) -> Model:
    """Call an ordinary classifier with the real rows and the made ones."""
    learner = wrap(method, ClassifierLearner.of(classifier, data, context), context)
    return learner.fit(augment(data, method, context))


def augment(data: Dataset, method: Method, context: Context) -> Dataset:
    """The training set after the method's generators."""
    for generator in method.generators:
        data = context.generate(generator, data)
    return data


def wrap(method: Method, learner: Learner, context: Context) -> Learner:
    """The learner inside the method's wrappers, the first of them innermost."""
    for wrapper in method.wrappers:
        learner = _Wrapped(wrapper, learner, context.of(wrapper))
    return learner


@dataclass(frozen=True)
class _Wrapped:
    wrapper: Wrapper
    inner: Learner
    context: Context

    def fit(self, data: Dataset) -> Model:
        return self.wrapper.fit(self.context.prepare(self.wrapper, data), self.inner, self.context)
