from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from scipy.spatial.distance import cdist

from fairtwin import Context, Dataset, Method, augment
from fairtwin_sampling import neighbourhoods
from fairtwin_sampling.smote import draw_pairs

BOTH = pytest.mark.parametrize("method", ["smote", "fair-smote"])


def new_rows(method, data):
    made = augment(data, Method.parse(method), Context(0))
    return made.take(~made.origin.is_real)


def dataset(table):
    place = np.arange(len(table))
    return Dataset.of(table, place % 3 == 0, pd.DataFrame({"group": place % 4 == 0}))


@pytest.fixture(scope="module")
def numbers():
    return dataset(pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=list("abc")))


@pytest.fixture(scope="module")
def awkward():
    rng = np.random.default_rng(0)
    years, flag = rng.integers(8, 20, 1200), rng.integers(3, size=1200)
    table = {
        "whole": rng.integers(0, 10**6, 1200),
        "cents": rng.uniform(0, 10**4, 1200).round(2),
        "code": rng.choice(rng.integers(0, 10**4, 40), 1200).astype(float),
        "gain": np.where(rng.random(1200) < 0.6, 0, rng.uniform(1000, 2000, 1200)),
        "gaps": np.where(rng.random(1200) < 0.3, np.nan, rng.normal(size=1200)),
        "empty": np.nan,
        "years": years,
        "school": pd.Categorical([f"level {n}" for n in years]),
        "town": pd.Categorical(rng.choice(["a", "b", None], 1200), categories=["a", "b", "never"]),
    }
    return dataset(pd.DataFrame(table | {f"is {n}": (flag == n).astype(int) for n in range(3)}))


def test_pairs_and_gaps_rebuild_imbalanced_learns_own_rows(numbers):
    points = numbers.table.to_numpy()
    others = np.argsort(cdist(points, points), axis=1)[:, 1:6]
    source, partner, gap = draw_pairs(others, 500, np.random.default_rng(3))
    direct = SMOTE(sampling_strategy={1: 800}, random_state=int(np.random.default_rng(3).integers(2**32)))
    expected = direct.fit_resample(np.vstack([points, [0, 0, 0]]), [1] * 300 + [0])[0][301:]
    np.testing.assert_allclose(points[source] + gap[:, None] * (points[partner] - points[source]), expected, atol=1e-12)
    assert (others[source] == partner[:, None]).any(axis=1).all()


@pytest.mark.parametrize(("method", "k"), [("smote(by=class)", 5), ("fair-smote", 2)])
def test_partners_are_the_sources_nearest_rows_of_its_kind(numbers, method, k):
    parents = new_rows(method, numbers).origin.parents
    kinds = numbers.labels if k == 5 else numbers.strata
    points = ((numbers.table - numbers.table.mean()) / numbers.table.std()).to_numpy()
    distances = np.where(kinds[parents[:, :1]] == kinds, cdist(points[parents[:, 0]], points), np.inf)
    np.testing.assert_array_equal(np.sort(parents), np.sort(np.argsort(distances)[:, : k + 1]))


def test_a_smote_row_lies_between_its_source_and_one_partner(numbers):
    new = new_rows("smote", numbers)
    family = numbers.table.to_numpy()[new.origin.parents]
    gaps = (new.table.to_numpy() - family[:, 0])[:, None] / (family[:, 1:] - family[:, :1])
    assert ((np.ptp(gaps, axis=2) < 1e-6) & (gaps[..., 0] > 0) & (gaps[..., 0] < 1)).any(axis=1).all()


def test_a_fair_smote_number_moves_by_the_neighbours_difference_at_the_crossover_rate(numbers):
    new = new_rows("fair-smote(crossover=0.7,step=0.5)", numbers)
    parent, first, second = numbers.table.to_numpy()[new.origin.parents.T]
    moved = new.table.to_numpy() != parent
    expected = np.clip(parent + 0.5 * (first - second), numbers.table.min().to_numpy(), numbers.table.max().to_numpy())
    np.testing.assert_allclose(new.table.to_numpy()[moved], expected[moved])
    assert moved.mean() == pytest.approx(0.7, abs=0.06)


@BOTH
def test_made_rows_stay_on_the_support(awkward, method):
    real, new = awkward.table, new_rows(method, awkward).table
    assert new.dtypes.equals(real.dtypes)
    for name in "whole", "cents":
        assert new[name].between(real[name].min(), real[name].max()).all()
        assert new[name].isin(real[name]).mean() < 0.5
    assert new["cents"].equals(new["cents"].round(2))
    assert new["code"].isin(real["code"]).all()
    assert ((new["gain"] == 0) | new["gain"].between(1000, 2000)).all()
    assert (new["gain"] == 0).mean() == pytest.approx(0.6, abs=0.08)
    assert new["gaps"].isna().mean() == pytest.approx(0.3, abs=0.08)
    assert (new["school"].astype(str) == "level " + new["years"].astype(str)).all()
    assert (new[["is 0", "is 1", "is 2"]].sum(axis=1) == 1).all()
    assert set(new["town"].dropna()) == {"a", "b"}
    assert new["town"].isna().any()


@BOTH
def test_a_table_of_categories_takes_its_values_from_the_parents(make_data, method):
    data = make_data(200)
    data = replace(data, features=data.table[["role", "city"]])
    new = new_rows(method, data)
    assert len(new) > 0
    assert (data.table.to_numpy()[new.origin.parents] == new.table.to_numpy()[:, None]).any(axis=1).all()


@BOTH
def test_a_large_group_is_filled_from_several_pools(numbers, method, monkeypatch):
    whole = new_rows(method, numbers)
    monkeypatch.setattr(neighbourhoods, "POOL", 20)
    pooled = new_rows(method, numbers)
    np.testing.assert_array_equal(pooled.groups.codes, whole.groups.codes)
    assert not pooled.table.equals(whole.table)


def test_situation_testing_drops_the_rows_that_their_group_decides():
    rng = np.random.default_rng(0)
    merit, group = rng.uniform(-3, 3, 1000), np.arange(1000) % 2
    data = Dataset.of(pd.DataFrame({"merit": merit}), merit > 1 - 2 * group, pd.DataFrame({"group": group}))
    kept = augment(data, Method.parse("fair-smote(situation_testing=true)"), Context(0)).real().table["merit"].abs()
    assert kept.min() > 0.5
    assert (kept > 1.5).sum() == (np.abs(merit) > 1.5).sum()


@pytest.mark.parametrize("columns", [["far", "near", "town"], ["far", "near"], ["town"]])
def test_unscaled_smote_finds_neighbours_in_the_columns_own_units(columns):
    rng = np.random.default_rng(0)
    far = np.where(np.arange(200) == 4, np.nan, rng.normal(0, 30, 200))
    table = pd.DataFrame({"far": far, "near": rng.normal(size=200), "town": pd.Categorical(rng.integers(3, size=200))})
    data = dataset(table[columns])
    parents = new_rows("smote(scaled=false)", data).origin.parents
    points = pd.get_dummies(data.table.fillna({"far": np.nanmean(far)})).to_numpy(float)
    distances = np.where(data.groups.codes == 1, cdist(points[parents[:, 0]], points), np.inf)
    np.testing.assert_allclose(np.take_along_axis(distances, parents, axis=1), np.sort(distances)[:, :6])
