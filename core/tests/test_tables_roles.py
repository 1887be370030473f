"""Labels, groups, the other roles, and what is pointed out."""

import numpy as np
import pandas as pd
import pytest

from fairtwin import InputError, Roles, understand
from fairtwin.tables import describe


@pytest.fixture
def loans(make_loans):
    return make_loans(300).assign(age=np.random.default_rng(1).integers(18, 70, 300))


def load(frame, options=None, **roles):
    return understand(frame, Roles(**{"target": "approved", "protected": ["sex"], **roles}), "loans", **options or {})


def noted(data, *parts):
    return any(all(part in note for part in parts) for note in data.about.notes)


def relabelled(loans, no, yes):
    return loans.assign(approved=loans["approved"].map({"no": no, "yes": yes}))


@pytest.mark.parametrize(
    ("no", "yes"), [(0, 1), (-1, 1), (False, True), ("N", "Y"), ("rejected", "approved"), ("not hired", "hired")]
)
def test_an_obvious_favourable_label_comes_second(loans, no, yes):
    data = load(relabelled(loans, no, yes))
    assert data.classes == (no, yes)
    assert data.labels.tolist() == (loans["approved"] == "yes").tolist()


@pytest.mark.parametrize(("no", "yes"), [(2, 1), ("low", "high"), ("negative", "positive")])
def test_any_other_favourable_label_is_never_guessed(loans, no, yes):
    frame = relabelled(loans, no, yes)
    with pytest.raises(InputError, match="--positive"):
        load(frame)
    assert load(frame, positive=str(yes).upper()).classes == (no, yes)
    assert not load(frame, {"need_positive": False}).about.recipe.positive_known


def test_yes_is_not_obviously_favourable_for_a_harm(loans):
    with pytest.raises(InputError, match="--positive: 'no' or 'yes'"):
        load(loans.rename(columns={"approved": "has_defaulted"}), target="has_defaulted")


def test_labels_written_as_text_keep_their_spelling_for_predictions(loans):
    data = load(relabelled(loans, "FALSE", "TRUE"))
    assert (data.classes, data.about.recipe.labels) == ((False, True), ["FALSE", "TRUE"])


def test_one_of_many_classes_can_be_set_against_the_rest(make_loans):
    frame = make_loans(classes=3)
    assert load(frame).classes == ("grade 0", "grade 1", "grade 2")
    data = load(frame, positive="grade 1")
    assert data.classes == ("not grade 1", "grade 1")
    assert data.labels.tolist() == (frame["approved"] == "grade 1").tolist()


def test_spelling_changes_nothing(loans):
    messy = loans.astype(str)
    for name in ("sex", "approved", "city"):
        messy.loc[::7, name] = messy[name][::7].str.upper() + " "
    data = load(messy)
    assert data.fingerprint == load(loans).fingerprint
    assert noted(data, "spellings", "'sex'")


def test_rows_without_a_label_or_a_group_are_left_out_and_counted(loans):
    loans.loc[[0, 5], "approved"] = [None, "NA"]
    loans.loc[[5, 9], "sex"] = ["?", " "]
    loans.loc[1, "income"] = np.nan
    data = load(loans)
    assert data.about.recipe.rows(loans).tolist() == [n for n in range(300) if n not in (0, 5, 9)]
    assert len(data) == 297 and np.isnan(data.table["income"][0])
    assert noted(data, "3 rows", "'approved' in 2", "'sex' in 2")


def test_a_group_named_none_is_kept(loans):
    data = load(loans.assign(sex=loans["sex"].replace("male", "None")))
    assert data.groups.names == ("female", "None") and noted(data, "'None' is taken as a group")


@pytest.mark.parametrize(
    ("protected", "names", "edges"),
    [
        (["age<25"], ("age<25", "age>=25"), [25]),
        (["age >= 25"], ("age<25", "age>=25"), [25]),
        (["age>25"], ("age<=25", "age>25"), [26]),
        (["age<25<60"], ("age<25", "25<=age<60", "age>=60"), [25, 60]),
        (["age<=60", "age<25"], ("age<25", "25<=age<=60", "age>60"), [25, 61]),
    ],
)
def test_numbers_are_split_at_the_given_points(loans, protected, names, edges):
    data = load(loans, protected=protected)
    assert data.groups.names == names and "age" not in data.table
    assert data.groups.codes.tolist() == np.digitize(loans["age"], edges).tolist()


def test_dates_are_split_too(loans):
    frame = loans.assign(born=[f"{2020 - age}-06-01" for age in loans["age"]])
    data = load(frame, protected=["born<1990-01-01"])
    assert data.groups.codes.tolist() == (loans["age"] <= 30).tolist() and "age" not in data.table


def test_a_category_is_set_against_the_rest_and_crossed_with_another(loans):
    data = load(loans, protected=["sex", "City=york"])
    assert data.groups.names == ("female, not York", "female, York", "male, not York", "male, York")
    assert data.groups.codes.tolist() == (2 * (loans["sex"] == "male") + (loans["city"] == "York")).tolist()


def test_a_name_may_hold_a_sign_or_be_no_text(loans):
    data = load(loans.rename(columns={"sex": "sex=m", "approved": 7, "city": (1, 2)}), target="7", protected=["sex=m"])
    assert data.groups.attributes == ("sex=m",) and "(1, 2)" in data.table


def test_copies_of_a_protected_column_are_no_features_but_proxies_are(loans):
    male = loans["sex"] == "male"
    noise = np.random.default_rng(2).random(300)
    copies = {
        "code": male + 1,
        "status": loans["sex"] + np.where(noise < 0.5, " single", " married"),
        "mistyped": male.mask(loans.index == 0, ~male),
        "patchy": loans["sex"].str[0].mask(noise < 0.2),
        "pregnancies": pd.Series(noise).mask(male),
        "shifted": male + noise / 2,
    }
    frame = loans.assign(**copies)
    data = load(frame, features=list(frame.columns.drop("approved")))
    assert list(data.table) == ["income", "years", "role", "city", "age"]
    assert data.about.recipe.copies == dict.fromkeys(copies, "sex")
    assert {"sex", *copies} <= set(load(frame, {"keep_protected": True}).table)


def test_what_is_worked_out_from_a_protected_column_is_no_feature(loans):
    days = loans["age"] * 365 + np.random.default_rng(3).integers(-200, 500, 300)
    frame = loans.assign(decade=loans["age"] // 10, days=days, in_bath=loans["city"] == "Bath")
    assert load(frame, protected=["age<25", "city"]).about.recipe.copies == {
        "decade": "age",
        "days": "age",
        "in_bath": "city",
    }


def test_the_numbers_of_a_person_with_several_rows_are_no_copy(loans):
    assert "income" in load(pd.concat([loans[:60]] * 5)).table


def test_the_labels_have_no_say_in_the_features(loans):
    frame = loans.assign(paid=np.where(loans["approved"] == "yes", loans["income"], 0))
    data = load(frame)
    assert noted(data, "'paid' gives the target away") and not noted(data, "'income' gives")
    shuffled = load(frame.assign(approved=np.random.default_rng(0).permutation(frame["approved"])))
    pd.testing.assert_frame_equal(data.table, shuffled.table)


def test_repeated_people_are_pointed_out_until_splits_keep_them_together(loans):
    frame = loans.assign(customer_id=np.arange(300) // 3 * 17)
    assert noted(load(frame), "'customer_id' repeats in 200 rows", "--split-by")
    assert noted(load(pd.concat([loans, loans[:40]])), "repeat in 40 rows")
    data = load(frame, split_by="customer_id")
    assert data.units.tolist() == (np.arange(300) // 3).tolist()
    assert "customer_id" not in data.table and not noted(data, "--split-by")


def test_rows_without_a_unit_are_not_one_unit(loans):
    assert load(loans.assign(who=["A", "a ", None, None] + ["b"] * 296), split_by="who").units[:5].tolist() == [
        0,
        0,
        2,
        3,
        1,
    ]


def test_numbers_that_look_like_codes_are_pointed_out(loans):
    data = load(loans.assign(region=np.random.default_rng(0).integers(1, 6, 300)))
    assert noted(data, "--categorical: 'region'.")


def test_a_group_of_one_row_is_kept_and_pointed_out(loans):
    loans.loc[0, ["sex", "approved"]] = ["other", "no"]
    data = load(loans)
    assert np.bincount(data.groups.codes)[2] == 1
    assert noted(data, "'other' (1)") and noted(data, "No row is labelled 'yes' in 'other'")


def test_weights_have_a_mean_of_one_and_are_no_feature(loans):
    data = load(loans.assign(w=["1000", "3000"] * 150), weight="w")
    assert data.weights[:2].tolist() == [0.5, 1.5] and "w" not in data.table


def test_an_audit_changes_neither_rows_nor_features(loans):
    loans.loc[0, "city"] = None
    data = load(loans, audit=["city"])
    assert data.audit.names == ("Bath", "Leeds", "York", "(missing)") and data.audit.codes[0] == 3
    pd.testing.assert_frame_equal(data.table, load(loans).table)


def test_test_rows_have_no_say_in_the_recipe_of_the_features(loans):
    test = loans[:3].assign(city="Hull", years=0.5, sex=["MALE", "other", None])[loans.columns[::-1]]
    data = load(loans, {"test": test})
    assert data.about.recipe.columns == load(loans).about.recipe.columns
    held = data.take(data.is_test)
    assert held.table["city"].tolist() == ["hull"] * 2 and held.table["years"].tolist() == [0.5] * 2
    assert [held.groups.names[code] for code in held.groups.codes] == ["male", "other"]
    with pytest.raises(InputError, match="'maybe' in data row 1 of the test table"):
        load(loans, {"test": test.assign(approved="maybe")})


def test_a_label_table_needs_no_features(loans):
    assert load(loans[["sex", "approved"]], {"features": False}).table.shape == (300, 0)


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"target": "aproved"}, "no column 'aproved' in loans; did you mean 'approved'"),
        ({"protected": ["agee<25"]}, "no column 'agee' in loans; did you mean 'age'"),
        ({"drop": ["cty"]}, "did you mean 'city'"),
        ({"protected": ["city=Yrok"]}, "did you mean 'York'"),
        ({"positive": "yess"}, "did you mean 'yes'"),
        ({"target": None}, "--target"),
        ({"protected": []}, "--protected"),
        ({"protected": ["approved"]}, "is the target"),
        ({"protected": ["age"]}, "split it at a point"),
        ({"protected": ["age<5"]}, "one group, 'age>=5'"),
        ({"protected": ["age<old"]}, "cannot be split at 'old'"),
        ({"protected": ["city<5"]}, "holds no numbers"),
        ({"protected": ["who"]}, "limit is 100 groups"),
        ({"protected": ["age", "city", "sex"], "categorical": ["age"]}, "more than 100 groups"),
        ({"target": "who"}, "limit is 50 classes"),
        ({"target": "same"}, "only one class"),
        ({"target": "nothing"}, "no row of loans has a value"),
        ({"features": ["same"]}, "no column left to learn from; set aside: 'same'"),
        ({"weight": "city"}, "must all be numbers"),
        ({"weight": "debt"}, "'-1' in data row 1 .* negative"),
        ({"split_by": "same"}, "the same in every row"),
    ],
)
def test_a_mistake_gets_a_message_that_names_it(loans, roles, message):
    frame = loans.assign(who=[f"p{n}" for n in range(300)], same="x", nothing=None, debt=-1)
    with pytest.raises(InputError, match=message):
        load(frame, **roles)


def test_two_columns_of_one_name_are_refused(loans):
    with pytest.raises(InputError, match="2 columns named 'city'"):
        load(loans.rename(columns={"role": "city"}))


def test_the_summary_says_what_was_understood():
    frame = pd.DataFrame(
        {
            "debt": [1.5, None, 3, 4],
            "day": ["2024-01-01", "2024-01-02", "2024-01-05", "2024-01-02"],
            "job\x1b": ["a", "b", "a", "b"],
            "bank": "x",
            "sex": ["f", "f", "f", "m"],
            "approved": ["bad", "good", "good", "bad"],
        }
    )
    assert describe(load(frame))[:8] == [
        "loans: 4 rows",
        "Target approved: bad (2); good (2). Favourable: good",
        "Groups by sex: f (3); m (1)",
        "Numbers: debt",
        "Dates: day",
        "Categories: job (2)",
        "Missing values: debt (1)",
        "Set aside: bank (constant)",
    ]
