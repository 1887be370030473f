from statistics import NormalDist

import numpy as np
import pandas as pd
import pytest

from fairtwin_classic.naive_bayes import NaiveBayesClassifier


def test_priors_and_levels_are_smoothed_by_adding_one():
    X = pd.DataFrame({"sky": ["sun", "sun", "rain", "rain", None]})
    model = NaiveBayesClassifier().fit(X, [0, 0, 0, 1, 1])
    joint = np.array([4 / 7 * 3 / 5, 3 / 7 * 1 / 3])
    assert model.predict_proba(X[:1])[0] == pytest.approx(joint / joint.sum())


def test_a_number_gets_the_gaussians_mass_over_its_step():
    # The step is 2, so 4.6 rounds to 4. Class 1 has no spread, and gets a sixth of the step.
    model = NaiveBayesClassifier().fit([[0], [2], [4], [6], [6]], [0, 0, 0, 1, 1])
    masses = [bell.cdf(5) - bell.cdf(3) for bell in (NormalDist(2, (8 / 3) ** 0.5), NormalDist(6, 2 / 6))]
    joint = np.array([4 / 7, 3 / 7]) * masses
    assert model.predict_proba([[4.6]])[0] == pytest.approx(joint / joint.sum())


def test_missing_values_and_unseen_levels_leave_the_prior():
    model = NaiveBayesClassifier().fit(pd.DataFrame({"sky": ["sun", "sun", "rain"], "wind": [1, 2, 9]}), [0, 0, 1])
    new = pd.DataFrame({"sky": ["snow", None], "wind": [None, None]})
    np.testing.assert_allclose(model.predict_proba(new), [[3 / 5, 2 / 5]] * 2)


def test_thousands_of_columns_do_not_underflow():
    X = np.random.default_rng(0).normal(size=(20, 1500))
    y = np.arange(20) % 2
    assert NaiveBayesClassifier().fit(X + y[:, None], y).score(X + y[:, None], y) == 1
