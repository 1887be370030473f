import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression

from fairtwin_sklearn.boosting import TableBoostingClassifier
from fairtwin_sklearn.logistic import QuickLogisticRegression


def test_weighted_boosting_on_binned_numbers_equals_scikit_learn_s_own():
    rng = np.random.default_rng(100)
    X = np.column_stack([rng.normal(size=(2000, 2)), rng.integers(0, 9, 2000)])
    y, weights = X.sum(axis=1) + rng.normal(size=2000) > 4, rng.exponential(size=2000)
    X[rng.random(2000) < 0.1, 0] = np.nan
    ours = TableBoostingClassifier(trees=10).fit(X[:1500], y[:1500], weights[:1500])
    theirs = HistGradientBoostingClassifier(max_iter=10).fit(X[:1500], y[:1500], weights[:1500])
    assert list(ours.edges_) == [0, 1]
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


def test_logistic_regression_on_mostly_zeros_equals_a_dense_fit():
    rng = np.random.default_rng(100)
    X = np.asfortranarray(rng.normal(size=(300, 20)) * (rng.random((300, 20)) < 0.1))
    y = X[:, :5].sum(axis=1) + rng.normal(size=300) > 0
    theirs = LogisticRegression(solver="newton-cholesky").fit(X, y)
    np.testing.assert_allclose(QuickLogisticRegression().fit(X, y).coef_, theirs.coef_, atol=1e-8)
