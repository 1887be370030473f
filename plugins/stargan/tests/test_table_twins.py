import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import skops.io
import torch
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from fairtwin import Context, Dataset, InputError, Unsuited, load_dataset, split
from fairtwin_stargan import StarGAN
from fairtwin_stargan.tables import fitting, translator

CPU = Context(0, "cpu")


def dataset(features, groups):
    features = pd.DataFrame(features)
    text = [name for name in features if not pd.api.types.is_numeric_dtype(features[name])]
    features = features.astype(dict.fromkeys(text, "category"))
    return Dataset.of(features, np.arange(len(groups)) % 2, pd.DataFrame({"group": groups}))


def flip(fitted, data):
    return fitted.translate(data.table, data.groups.codes, 1 - data.groups.codes)


def twins_of(data, context=CPU, **options):
    return flip(StarGAN(**{"steps": 20, **options}).fit(data, context), data)


def changed(before, after):
    return (before != after) & ~(before.isna() & after.isna())


@pytest.fixture(scope="module")
def staff():
    """Every column but `shoe` and `constant` differs between the groups."""
    rng = np.random.default_rng(0)
    rows = 1500
    group = (rng.random(rows) < 0.4).astype(int)
    grade = rng.binomial(4, 0.3 + 0.4 * group)
    pay = rng.lognormal(3 + 0.5 * group, 0.4)
    away = rng.random(rows) < 0.2 + 0.5 * group
    desk = np.where(rng.random(rows) < 0.6, group, 2)
    columns = {
        "grade": grade,
        "title": np.array(list("cadbe"))[grade],
        "pay": pay,
        "pay_in_cents": 100 * pay,
        "bonus": np.where(rng.random(rows) < 0.1 + 0.4 * group, rng.integers(1, 9, rows) * 250, 0),
        "rating": np.where(rng.random(rows) < 0.5 - 0.4 * group, np.nan, rng.normal(size=rows)),
        "team": np.where(rng.random(rows) < 0.4 * group, None, rng.choice(["red", "blue"], rows)),
        "trips": np.where(away, rng.integers(1, 4, rows), 0),
        "travel": np.where(away, rng.choice(["air", "rail"], rows), "none"),
        **{f"desk_{index}": (desk == index).astype(int) for index in range(3)},
        "shoe": rng.normal(42, 2, rows),
        "constant": 7,
    }
    return dataset(columns, group)


@pytest.fixture(scope="module")
def fitted(staff):
    return StarGAN().fit(staff, CPU)


@pytest.fixture(scope="module")
def twins(fitted, staff):
    return flip(fitted, staff)


def test_twins_have_the_columns_and_types_of_the_input_and_only_values_that_occur(staff, twins):
    assert twins.dtypes.equals(staff.table.dtypes)
    for name, column in twins.items():
        assert column.isin(staff.table[name]).all(), name


@pytest.mark.parametrize("target", [0, 1])
def test_twins_take_on_the_target_groups_means_spikes_and_gaps(staff, twins, target):
    def profile(rows):
        values = [rows["grade"], np.log(rows["pay"]), rows["bonus"] == 0, rows["rating"].isna(), rows["team"].isna()]
        return np.array([value.mean() for value in values])

    members = staff.groups.codes == target
    goal, start = profile(staff.table[members]), profile(staff.table[~members])
    assert (np.abs(profile(twins[~members]) - goal) < 0.35 * np.abs(start - goal)).all()


def test_a_column_that_is_alike_in_all_groups_stays_exactly_as_it_was(staff, twins):
    assert_frame_equal(twins[["shoe", "constant"]], staff.table[["shoe", "constant"]], check_exact=True)


def test_a_column_changes_about_as_often_as_the_groups_differ_in_it(staff, twins):
    # Two log-normals 1.25 standard deviations apart overlap by 2 * Phi(-0.625) = 0.53.
    assert changed(staff.table, twins)["pay"].mean() == pytest.approx(0.47, abs=0.12)


def test_columns_that_determine_one_another_stay_in_step(staff, twins):
    assert (changed(staff.table, twins)[["grade", "pay", "desk_0"]].mean() > 0.2).all()
    assert (twins["title"] == np.array(list("cadbe"))[twins["grade"]]).all()
    assert (twins["pay_in_cents"] == 100 * twins["pay"]).all()
    assert (twins.filter(like="desk").sum(axis=1) == 1).all()


def test_values_that_never_occur_together_do_not_in_twins(staff, twins):
    assert changed(staff.table, twins)["travel"].mean() > 0.2
    assert ((twins["trips"] == 0) == (twins["travel"] == "none")).all()


def test_a_frozen_column_stays_and_so_does_one_that_is_tied_to_it(staff):
    moved = changed(staff.table, twins_of(staff, frozen=("title", "bonus"))).any()
    assert not moved[["title", "grade", "bonus"]].any()
    assert moved["pay"]


def test_freezing_a_column_that_is_not_there_names_the_nearest(staff):
    with pytest.raises(InputError, match="no feature 'bonos' to freeze; did you mean 'bonus'"):
        StarGAN(frozen=("bonos",)).fit(staff, CPU)


@given(st.lists(st.integers(0, 1499), max_size=300))
def test_a_row_has_the_same_twin_in_any_batch(staff, fitted, twins, rows):
    part = staff.take(np.array(rows, dtype=int))
    assert_frame_equal(flip(fitted, part), twins.take(rows).reset_index(drop=True), check_exact=True)


def test_translating_in_chunks_changes_nothing(staff, fitted, twins, monkeypatch):
    monkeypatch.setattr(translator, "CHUNK_CELLS", 4000)
    assert_frame_equal(flip(fitted, staff), twins, check_exact=True)


def test_a_row_is_its_own_twin_in_its_own_group(staff, fitted):
    assert_frame_equal(fitted.translate(staff.table, staff.groups.codes, staff.groups.codes), staff.table)


def test_a_value_that_training_never_saw_is_kept(staff, fitted):
    rows = staff.table.assign(travel=pd.Categorical(["boat"] * len(staff)), grade=np.nan)
    made = fitted.translate(rows, staff.groups.codes, 1 - staff.groups.codes)
    assert (made["travel"] == "boat").all()
    assert made["grade"].isna().all()
    assert changed(rows, made)["pay"].any()


def test_new_rows_need_not_list_the_categories_that_their_twins_take(staff, fitted, twins):
    rows = np.flatnonzero(staff.table["title"] == "c")
    part = staff.take(rows)
    part = replace(part, features=part.table.assign(title=part.table["title"].cat.remove_unused_categories()))
    assert flip(fitted, part)["title"].tolist() == twins["title"].take(rows).tolist()


def test_a_level_that_no_training_row_has_changes_nothing(staff):
    wider = replace(staff, features=staff.table.assign(team=staff.table["team"].cat.add_categories("green")))
    assert_frame_equal(twins_of(wider), twins_of(staff), check_categorical=False, check_dtype=False)


def test_the_translator_survives_pickle_and_skops(staff, fitted, twins):
    stored = skops.io.loads(skops.io.dumps(fitted), trusted=list(StarGAN.stored_types))
    for copy in (pickle.loads(pickle.dumps(fitted)), stored):
        assert_frame_equal(flip(copy, staff), twins, check_exact=True)


def test_the_seed_alone_settles_the_twins_and_torch_is_left_as_it_was(staff):
    threads = torch.get_num_threads()
    first = twins_of(staff)
    try:
        torch.set_num_threads(3)
        with torch.random.fork_rng():
            torch.manual_seed(5)
            state = torch.get_rng_state()
            assert_frame_equal(twins_of(staff), first, check_exact=True)
            assert torch.equal(torch.get_rng_state(), state)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(threads)
    assert not twins_of(staff, Context(1, "cpu")).equals(first)


def test_training_learns_which_rows_should_change():
    """Group 1 has more of kind b among the young alone, which no single column's frequencies reveal."""
    rng = np.random.default_rng(0)
    group, young = rng.integers(0, 2, (2, 4000))
    kind = np.where(rng.random(4000) < 0.1 + 0.8 * group * young, "b", "a")
    data = dataset({"young": young, "kind": kind}, group)

    def old_rows_moved_to_b(**options):
        return (twins_of(data, **options)["kind"][(group == 0) & (young == 0) & (kind == "a")] == "b").mean()

    assert old_rows_moved_to_b(steps=1) > 0.3
    assert old_rows_moved_to_b(steps=400) < 0.1


def test_the_convolutional_generator_trains_on_the_same_loop(make_data):
    data = make_data()
    start, trained = (StarGAN(network="conv", width=4, blocks=1, steps=n).fit(data, CPU) for n in (1, 20))
    assert start.weights != trained.weights
    assert (flip(trained, data)["role"][data.groups.codes == 1] == "role 1").mean() > 0.7


def test_nine_uneven_groups_and_hundreds_of_categories_get_twins_from_the_target_group():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(9), [3000, 800, 400, 300, 200, 100, 60, 30, 1])
    home = np.where(rng.random(len(group)) < 0.9, group, rng.integers(0, 9, len(group)))
    place = np.char.mod("%d", 100 * (home + 1) + rng.geometric(0.1, len(group)) % 100)
    data = dataset({"place": place, "noise": rng.random(len(group))}, group)
    assert data.table["place"].nunique() > 200
    made = StarGAN(steps=300).generate(data, CPU)
    made = made.take(~made.origin.is_real)
    assert len(made) == 8 * len(data)
    at_home = made.table["place"].astype(int) // 100 - 1 == made.groups.codes
    assert (at_home.groupby(made.groups.codes).mean()[:7] > 0.6).all()


def test_repeats_of_a_row_get_different_twins_in_training():
    group = np.repeat([0, 1], 1000)
    data = dataset({"kind": np.repeat(list("abab"), [900, 100, 500, 500])}, group)
    made = StarGAN(steps=40).generate(data, CPU)
    in_second = ~made.origin.is_real & (made.groups.codes == 1)
    assert (made.table["kind"][in_second] == "b").mean() == pytest.approx(0.5, abs=0.1)


def test_weights_decide_what_a_group_looks_like():
    data = dataset({"kind": np.tile(list("ab"), 500), "id": np.arange(1000) % 500}, np.repeat([0, 1], 500))
    assert twins_of(data).equals(data.table)
    mostly_b = data.reweighted(np.where((data.groups.codes == 1) & (data.table["kind"] == "a"), 0.05, 1))
    assert (twins_of(mostly_b)["kind"][:500] == "b").mean() > 0.85


def test_a_long_table_is_learnt_from_a_sample_of_each_group(staff, monkeypatch):
    monkeypatch.setattr(fitting, "GROUP_ROWS", 400)
    made = twins_of(staff)
    assert made["pay"][changed(staff.table, made)["pay"]].nunique() <= 800
    assert made["grade"][staff.groups.codes == 0].mean() == pytest.approx(4 * 0.7, abs=0.3)


def test_a_group_with_no_training_rows_is_no_target(make_data):
    data = make_data(groups=3)
    data = data.take(data.groups.codes != 1)
    made = StarGAN(steps=2).generate(data, CPU)
    assert set(made.groups.codes) == {0, 2}
    with pytest.raises(InputError, match="no training rows"):
        made.translator.translate(data.table, data.groups.codes, np.ones(len(data), int))
    with pytest.raises(Unsuited, match="two groups"):
        StarGAN().fit(data.take(data.groups.codes == 0), CPU)


@given(st.integers(2, 60), st.integers(0, 1000))
def test_tiny_and_empty_columns_are_survived(rows, seed):
    rng = np.random.default_rng(seed)
    group = np.arange(rows) % 2
    columns = {"x": group + rng.random(rows), "gone": np.nan, "void": [None] * rows, "big": 2**60 + group}
    data = dataset(columns, group)
    made = twins_of(data, steps=2)
    assert made.dtypes.equals(data.table.dtypes)
    assert all(made[name].isin(data.table[name]).all() for name in made)


def test_a_device_that_is_not_there_is_named(staff):
    with pytest.raises(InputError, match="no device 'cuda:99'"):
        StarGAN().fit(staff, Context(0, "cuda:99"))


def test_on_adult_relationship_and_marital_status_change_most():
    data, _ = split(load_dataset("adult"), 1 / 3, 0)
    made = twins_of(data, steps=200)
    share = changed(data.table, made).mean()
    assert share.nlargest(2).index.tolist() == ["relationship", "marital-status"]
    assert share[["workclass", "education", "race", "native-country"]].max() < 0.08


@pytest.mark.gpu
@pytest.mark.parametrize("network", ["dense", "conv"])
def test_cuda_changes_each_column_about_as_often_as_the_cpu(staff, network):
    cpu, cuda = (twins_of(staff, Context(0, device), network=network, steps=200) for device in ("cpu", "cuda"))
    np.testing.assert_allclose(changed(staff.table, cuda).mean(), changed(staff.table, cpu).mean(), atol=0.12)
