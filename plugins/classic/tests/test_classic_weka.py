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
