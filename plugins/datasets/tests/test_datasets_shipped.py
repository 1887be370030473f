"""The shipped datasets have the counts that UCI and the papers give."""

import numpy as np

from fairtwin import Context, Encoder, Loader, create


def loader(name, **options):
    return create(Loader, name, options)


def test_adult_has_the_complete_rows_without_sex_or_the_sampling_weight():
    data = loader("adult", drop=["race"]).load()
    assert (len(data), data.classes, data.groups.names) == (45_222, ("<=50K", ">50K"), ("Female", "Male"))
    assert "relationship" in data.table and not {"sex", "fnlwgt", "race"} & set(data.table)


def test_all_of_adult_is_read_in_file_order():
    table = loader("adult", complete=False).read()
    assert table.shape == (48_842, 15)
    assert table["fnlwgt"][[0, 32_561]].tolist() == [77_516, 226_802]


def test_adult_has_ten_groups_by_sex_and_race():
    assert len(loader("adult", protected=["sex", "race"]).load().groups) == 10


def test_the_first_papers_form_encodes_to_62_features():
    features = loader("adult", form="paper").load().features
    assert create(Encoder, "table").fit(features, Context()).encode(features).shape[1] == 62


def test_census_has_the_second_papers_counts():
    data = loader("census", protected=["race"], keep_protected=True).load()
    assert dict(zip(data.groups.names, np.bincount(data.groups.codes), strict=True)) == {
        "Minorities": 6316,
        "White": 38_859,
    }
    assert data.classes[1] == "<=50K" and data.table.shape[1] == 14


def test_german_sets_aside_the_personal_status_that_gives_sex_away():
    data = loader("german").load()
    assert np.bincount(data.groups.codes).tolist() == [310, 690] and np.bincount(data.labels).tolist() == [300, 700]
    assert data.about.recipe.copies == {"personal-status": "sex"} and not data.table.isna().any(axis=None)


def test_german_can_keep_its_codes_and_be_split_by_age():
    data = loader("german", codes=True, protected=["age<25"]).load()
    assert np.bincount(data.groups.codes).tolist() == [149, 851]
    assert data.table["personal-status"][0] == "A93" and "age" not in data.table
