from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairtwin import Context, Dataset, InputError, Method, augment, folds

BOTH = pytest.mark.parametrize("name", ["oversample", "smote"])


def run(method, data, seed=0):
    return augment(data, Method.parse(method), Context(seed))


def counts(data, weights=None):
    return np.bincount(data.strata, weights, len(data.groups) * len(data.classes)).reshape(len(data.groups), -1)


@pytest.fixture(scope="module")
def german():
    """The counts of the training set in Table 2 of Iosifidis and Ntoutsi: women, then men; bad, then good."""
    sex, label = np.divmod(np.repeat(np.arange(4), [76, 129, 124, 337]), 2)
    rng = np.random.default_rng(0)
    protected = pd.DataFrame({"sex": sex, "race": (rng.random(666) < 0.2).astype(int)})
    return Dataset.of(pd.DataFrame({"x": rng.normal(label)}), label, protected)


@BOTH
def test_counts_are_those_of_the_papers_table_2(german, name):
    def totals(by):
        made = run(f"{name}(by={by},attribute=sex)", german)
        assert (made.weights == 1).all()
        return np.bincount(made.labels).tolist(), np.bincount(made.groups.by("sex").codes).tolist()

    assert totals("group")[1] == [461, 461]
    assert totals("class")[0] == [466, 466]
    assert totals("class-within-group") == ([253, 466], [258, 461])


def test_smote_by_one_attribute_votes_on_the_label_and_the_other_attribute(german):
    made = run("smote(attribute=sex)", german)
    new = made.take(~made.origin.is_real)
    voters = new.origin.parents
    for kinds, chosen in (german.labels, new.labels), (german.groups.codes, new.groups.codes):
        assert ((kinds[voters] == chosen[:, None]).sum(axis=1) >= 3).all()
        assert (chosen != kinds[new.origin.source]).any()


@pytest.mark.parametrize(
    ("method", "kinds"),
    [(f"{name}(by=group)", "groups") for name in ("oversample", "smote")]
    + [(f"{name}(by=class)", "labels") for name in ("oversample", "smote")]
    + [("fair-smote", "strata")],
)
@given(seed=st.integers(0, 999), rows=st.integers(2, 60), groups=st.integers(1, 5), classes=st.integers(2, 4))
def test_weights_are_balanced_however_small_the_groups(make_data, method, kinds, seed, rows, groups, classes):
    data = make_data(rows, groups, classes, seed)
    data = data.reweighted(np.append(1, np.random.default_rng(seed).choice([0, 0.5, 1], rows - 1)))
    made = run(method, data, seed)
    totals = np.bincount(made.groups.codes if kinds == "groups" else getattr(made, kinds), made.weights)
    assert np.ptp(totals[totals > 0]) <= 0.5 + 1e-9
    assert data.weights[made.origin.parents[rows:]].all()
    assert made.table.dtypes.equals(data.table.dtypes)
    pd.testing.assert_frame_equal(made.table[:rows], data.table)


@BOTH
def test_classes_are_balanced_in_every_group_but_the_largest(make_data, name):
    data = make_data(600, 3, 3)
    before, after = counts(data), counts(run(f"{name}(by=class-within-group)", data))
    largest = before.sum(axis=1) == before.sum(axis=1).max()
    np.testing.assert_array_equal(after, np.where(largest[:, None], before, before.max(axis=1, keepdims=True)))


def test_very_light_rows_get_heavy_copies_rather_than_millions(make_data):
    data = make_data(200)
    made = run("oversample", data.reweighted(np.where(data.groups.codes == 0, 1e-6, 1)))
    assert len(made) < 400
    assert np.ptp(counts(made, made.weights).sum(axis=1)) < 1e-9


def test_a_copy_is_its_source(make_data):
    data = make_data(200, 3)
    made = run("oversample", data)
    pd.testing.assert_frame_equal(made.table, data.take(made.origin.source).table)
    np.testing.assert_array_equal(made.strata, data.strata[made.origin.source])


@pytest.mark.parametrize("method", ["oversample(by=class)+smote", "smote+fair-smote"])
def test_no_made_row_carries_a_held_out_rows_value_into_training(make_data, method):
    data = make_data(300, 3)
    data = replace(data, features=data.table.assign(name=pd.Categorical(np.arange(300))))
    made = run(method, data)
    assert len(made) > 300
    for kept, held in folds(made, 5, 0):
        assert not set(made.table["name"][kept]) & set(made.table["name"][held])


@pytest.mark.parametrize("method", ["oversample", "smote", "fair-smote", "subsample(others=20)"])
def test_the_seed_decides_the_rows(make_data, method):
    first, again, other = (run(method, make_data(200), seed).fingerprint for seed in (1, 1, 2))
    assert first == again != other


def test_a_wrong_attribute_names_the_nearest(german):
    with pytest.raises(InputError, match="did you mean 'race'"):
        run("smote(attribute=racee)", german)


def test_subsamples_are_nested_and_keep_the_label_shares(make_data):
    data = make_data(900, 3)
    before = counts(data)
    small, large = (run(f"subsample(largest=200,others={size})", data) for size in (30, 90))
    sizes = np.where(before.sum(axis=1) == before.sum(axis=1).max(), 200, 30)
    assert counts(small).sum(axis=1).tolist() == sizes.tolist()
    assert np.abs(counts(small) - before * (sizes / before.sum(axis=1))[:, None]).max() < 1
    assert set(small.origin.source) < set(large.origin.source)
    assert len(run("subsample(others=5000)", data)) == 900
    assert len(run("subsample(others=0)", data).groups.present) == 1


def test_subsampling_drops_the_rows_made_from_dropped_ones(make_data):
    made = run("oversample+subsample(others=50)", make_data(300))
    assert not made.origin.is_real.all()
    assert set(made.origin.source) == set(made.real().origin.source)
