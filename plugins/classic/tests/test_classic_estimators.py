"""What holds for both classifiers."""

import numpy as np
import pandas as pd
import pytest
import skops.io
from hypothesis import given
from hypothesis import strategies as st
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from fairtwin import Classifier, Context, InputError, Method, create, split, train
from fairtwin_classic.c45 import C45Classifier
from fairtwin_classic.naive_bayes import NaiveBayesClassifier

both = pytest.mark.parametrize("make", [C45Classifier, NaiveBayesClassifier])
both_names = pytest.mark.parametrize("name", ["c45", "naive-bayes"])


def mixed(seed=0, rows=200):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "number": rng.normal(size=rows),
            "count": pd.array(rng.integers(0, 9, rows), dtype="Int64"),
            "text": rng.choice(["a", "b", "c"], rows),
            "code": pd.Categorical(rng.choice([10, 20, 30], rows)),
            "band": pd.cut(rng.random(rows), 3),
            "flag": pd.array(rng.random(rows) < 0.5, dtype="boolean"),
        }
    )
    merit = X["number"] + 2 * (X["text"] == "a") - 2 * (X["code"] == 20) + 2 * X["flag"].astype(int)
    return X.mask(rng.random(X.shape) < 0.1), np.array(["low", "mid", "top"])[np.digitize(merit, [0, 2])]


@parametrize_with_checks([C45Classifier(), NaiveBayesClassifier()])
def test_scikit_learns_checks_pass(estimator, check):
    check(estimator)


@both
def test_column_names_are_checked_as_scikit_learn_does(make):
    check_dataframe_column_names_consistency(make.__name__, make())


@both
@given(seed=st.integers(0, 999))
def test_a_whole_weight_is_that_many_copies_of_the_row(make, seed):
    X, y = mixed(seed)
    weights = np.random.default_rng(seed).integers(0, 4, len(y))
    copies = np.repeat(np.arange(len(y)), weights)
    proba = make().fit(X, y, weights).predict_proba(X)
    np.testing.assert_allclose(proba, make().fit(X.iloc[copies], y[copies]).predict_proba(X), atol=1e-6)
    np.testing.assert_allclose(proba.sum(axis=1), 1)


@both
def test_weights_that_sum_to_one_learn_as_much_as_none(make):
    X, y = mixed()
    weighted = make().fit(X, y, np.full(len(y), 1 / len(y)))
    np.testing.assert_allclose(weighted.predict_proba(X), make().fit(X, y).predict_proba(X))


@both
def test_levels_are_matched_by_value_whatever_their_dtype(make):
    X, y = mixed()
    model = make().fit(X, y)
    retyped = X.astype({"code": float, "flag": float, "count": object, "text": pd.CategoricalDtype([*"zcba"])})
    for new in (retyped, X.astype(object)):
        np.testing.assert_array_equal(model.predict_proba(new), model.predict_proba(X))
    with pytest.warns(UserWarning, match="feature names"):
        np.testing.assert_array_equal(model.predict_proba(X.to_numpy()), model.predict_proba(X))


@both
def test_a_column_that_was_empty_in_training_is_ignored(make):
    X, y = mixed()
    proba = make().fit(X.assign(note=np.nan), y).predict_proba(X.assign(note="late"))
    np.testing.assert_allclose(proba, make().fit(X, y).predict_proba(X))


@both
def test_one_row_of_one_class_is_enough(make):
    X, _ = mixed()
    assert set(make().fit(X[:1], ["only"]).predict(X)) == {"only"}


@both
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"number": "many"}, "'number' held numbers"),
        ({"number": np.inf}, "'number' holds infinity"),
        ({"code": "10"}, "'code' holds values like '10', but held values like 10"),
    ],
)
def test_a_column_that_changed_its_kind_is_named(make, change, message):
    X, y = mixed()
    with pytest.raises(InputError, match=message):
        make().fit(X, y).predict(X.assign(**change))


@both
def test_dates_negative_weights_and_missing_labels_are_refused(make):
    X, y = mixed()
    with pytest.raises(InputError, match="'day' holds datetime"):
        make().fit(X.assign(day=pd.Timestamp("2020-01-01")), y)
    with pytest.raises(InputError, match="negative"):
        make().fit(X, y, np.linspace(-1, 1, len(y)))
    with pytest.raises(InputError, match="missing labels"):
        make().fit(X, [None, *y[1:]])


@both_names
def test_skops_stores_a_model_with_the_declared_types_alone(name):
    X, y = mixed()
    component = create(Classifier, name)
    model = component.build(0).fit(X, y)
    loaded = skops.io.loads(skops.io.dumps(model), trusted=list(component.stored_types))
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))


@both_names
def test_the_component_learns_through_the_framework(name, make_data):
    training, test = split(make_data(1500), 1 / 3, 0)
    model = train(training, Method.parse("none"), create(Classifier, name), Context(0))
    assert np.mean(model.predict(test.features).labels == test.labels) > 0.75


def test_the_components_options_reach_the_tree():
    options = {"confidence": 0.1, "min_rows": 5, "prune": False, "subtree_raising": False}
    assert create(Classifier, "c45", options).build(0).get_params() == options
