"""Both classifiers against the recorded output of Weka itself; see weka/README.md."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits

from fairtwin import Loader, create
from fairtwin_classic.c45 import C45Classifier
from fairtwin_classic.naive_bayes import NaiveBayesClassifier

# Half of the last decimal that Weka prints.
ROUNDING = 0.000501


def recorded(name):
    return pd.read_csv(Path(__file__).parent / "weka" / f"{name}.csv.gz")


@pytest.fixture(scope="module", params=["adult", "german"])
def case(request):
    """The dataset's name, its training rows, whether each has the recorded class, and its test rows."""
    if request.param == "adult":
        X, size = create(Loader, "adult", {"complete": False}).read(), 32_561
        y = X.pop("income") == ">50K"
    else:
        X, size = create(Loader, "german", {"codes": True}).read().drop(columns="sex"), 666
        y = X.pop("credit") == "good"
    return request.param, X[:size], y[:size], X[size:]


def test_naive_bayes_gives_wekas_probabilities(case):
    name, X, y, test = case
    proba = NaiveBayesClassifier().fit(X, y).predict_proba(test)
    np.testing.assert_allclose(proba[:, 1], recorded(name)["naive_bayes"], rtol=0, atol=ROUNDING)


def test_c45_gives_j48s_size_and_probabilities(case):
    name, X, y, test = case
    model = C45Classifier().fit(X, y)
    assert (model.tree_.n_leaves, model.tree_.n_nodes) == {"adult": (564, 710), "german": (79, 108)}[name]
    np.testing.assert_allclose(model.predict_proba(test)[:, 1], recorded(name)["j48"], rtol=0, atol=ROUNDING)


def worn_digits():
    """Ten classes, a quarter of the columns nominal, one value in 13 missing, and weights from 0.5 to 1.5."""
    X, y = load_digits(return_X_y=True, as_frame=True)
    rows, columns = np.indices(X.shape)
    nominal = X.columns[::4]
    X[nominal] //= 4
    X = X.mask((rows * 5 + columns * columns + rows // 13) % 13 == 0).astype(dict.fromkeys(nominal, "category"))
    return X, y, 0.5 + np.arange(len(y)) % 5 / 4


def test_weights_missing_values_and_ten_classes_give_wekas_probabilities():
    X, y, weights = worn_digits()
    tree, bayes = C45Classifier(), NaiveBayesClassifier()
    for name, model in {"j48": tree, "naive_bayes": bayes}.items():
        proba = model.fit(X[:1200], y[:1200], weights[:1200]).predict_proba(X[1200:])
        np.testing.assert_allclose(proba, recorded("digits").filter(like=name), atol=ROUNDING)
    assert (tree.tree_.n_leaves, tree.tree_.n_nodes) == (109, 202)
