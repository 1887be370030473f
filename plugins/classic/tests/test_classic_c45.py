import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairtwin import InputError
from fairtwin_classic import tree
from fairtwin_classic.c45 import C45Classifier
from fairtwin_classic.compiling import kernel
from fairtwin_classic.induction import expected_errors


@pytest.fixture
def golf():
    """The example of Quinlan's "C4.5: Programs for Machine Learning" (1993), chapter 2."""
    X = pd.DataFrame(
        {
            "outlook": ["sunny"] * 5 + ["overcast"] * 4 + ["rain"] * 5,
            "temperature": [75, 80, 85, 72, 69, 72, 83, 64, 81, 71, 65, 75, 68, 70],
            "humidity": [70, 90, 85, 95, 70, 90, 78, 65, 75, 80, 70, 80, 80, 96],
            "windy": np.array([1, 1, 0, 0, 0, 1, 0, 1, 0, 1, 1, 0, 0, 0], dtype=bool),
        }
    )
    return X, np.array([1, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 1, 1, 1])


def test_the_golf_tree_is_quinlans(golf):
    X, y = golf
    fitted = C45Classifier().fit(X, y).tree_
    # The root's children are overcast, rain and sunny.
    assert [X.columns[j] if j >= 0 else None for j in fitted.column[:4]] == ["outlook", None, "windy", "humidity"]
    assert (fitted.n_leaves, fitted.n_nodes) == (5, 8)
    # Sunny days jump from 70 to 85; 75 is the last value of any day that is not past their middle.
    assert fitted.threshold[3] == 75


@pytest.mark.parametrize("outlook", [None, "snow"])
def test_a_missing_or_unseen_level_takes_every_branch_by_its_weight(golf, outlook):
    X, y = golf
    # Humid and calm: play if overcast (4 days) or raining (5), and not if sunny (5).
    day = X.iloc[[2]].assign(outlook=outlook)
    assert C45Classifier().fit(X, y).predict_proba(day)[0] == pytest.approx([5 / 14, 9 / 14])


def test_a_training_row_without_a_value_is_shared_among_the_branches():
    X = pd.DataFrame({"x": ["a"] * 6 + ["b"] * 3 + [None]})
    model = C45Classifier().fit(X, [0] * 6 + [1] * 4)
    assert model.tree_.weight == pytest.approx([10, 6 + 2 / 3, 3 + 1 / 3])
    assert model.predict_proba(X[:1])[0] == pytest.approx([0.9, 0.1])


def test_a_declared_level_without_rows_gets_its_parents_probabilities():
    X = pd.DataFrame({"x": pd.Categorical(["a"] * 6 + ["b"] * 4, categories=["a", "b", "c"])})
    model = C45Classifier().fit(X, [0] * 6 + [1] * 4)
    assert model.tree_.n_leaves == 3
    assert model.predict_proba(pd.DataFrame({"x": ["c"]}))[0] == pytest.approx([0.6, 0.4])


@pytest.mark.parametrize(("rows", "rate"), [(6, 0.206), (9, 0.143), (1, 0.750)])
def test_a_pure_leafs_pessimistic_error_rate_is_the_one_in_quinlans_book(rows, rate):
    assert expected_errors(rows, 0, (0.25, 0.6745)) / rows == pytest.approx(rate, abs=5e-4)


def test_pruning_drops_a_test_that_saves_one_error_in_sixteen():
    X, y = pd.DataFrame({"vote": ["n"] * 6 + ["y"] * 9 + ["u"]}), [0] * 15 + [1]
    assert C45Classifier(prune=False).fit(X, y).tree_.n_leaves == 3
    assert C45Classifier().fit(X, y).tree_.n_leaves == 1


@given(seed=st.integers(0, 999), power=st.integers(-40, 40))
def test_the_unit_of_a_column_does_not_change_the_tree(seed, power):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 3))
    y = X.sum(axis=1) + rng.normal(size=200) > 0
    scaled = X * 2.0**power
    expected = C45Classifier().fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(C45Classifier().fit(scaled, y).predict_proba(scaled), expected)


def test_a_tree_deeper_than_pythons_stack_fits_and_predicts():
    X, y = np.arange(1200.0)[:, None], np.arange(1200) % 2
    model = C45Classifier(prune=False).fit(X, y, np.full(1200, 50))
    assert model.tree_.n_leaves == 1200
    assert model.score(X, y) == 1


def test_following_few_paths_at_a_time_gives_the_same_probabilities(golf, monkeypatch):
    X, y = golf
    model = C45Classifier().fit(X, y)
    holed = X.mask(np.random.default_rng(0).random(X.shape) < 0.5)
    expected = model.predict_proba(holed)
    monkeypatch.setattr(tree, "MAX_PATHS", 2)
    np.testing.assert_allclose(model.predict_proba(holed), expected)


@pytest.mark.parametrize("option", [{"confidence": 0}, {"confidence": 0.6}, {"min_rows": 0}])
def test_an_option_out_of_range_is_named(golf, option):
    with pytest.raises(InputError, match=next(iter(option))):
        C45Classifier(**option).fit(*golf)


def test_a_kernel_runs_where_numba_has_nowhere_to_cache_it():
    # A function without a file has no cache folder, like one in a read-only installation.
    assert kernel(eval("lambda x: x + 1"))(1) == 2
