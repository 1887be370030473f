from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from fairtwin import (
    ABSTAIN,
    Classifier,
    Context,
    FairClassifier,
    Groups,
    InputError,
    Method,
    Model,
    Prediction,
    Unsuited,
    augment,
    create,
    load_model,
    train,
)
from fairtwin_stargan import Consistent
from fairtwin_stargan.consistency import ConsistentModel

LOGISTIC = create(Classifier, "logistic")


class Positive(Model):
    def predict(self, features, groups=None):
        return Prediction((features["x"] > 0).to_numpy(int))


class AddTarget:
    def translate(self, features, sources, targets):
        return features.assign(x=features["x"] + targets)


def test_a_row_is_answered_only_if_its_twins_in_all_other_groups_agree():
    groups = Groups(("g",), ((0,), (1,), (2,)), np.array([0, 0, 0, 2, 2, -1]))
    rows = pd.DataFrame({"x": [1, -1.5, -3, -1.5, -0.5, -1.5]})
    labels = ConsistentModel(Positive(), AddTarget(), np.arange(3)).predict(rows, groups).labels
    assert labels.tolist() == [1, ABSTAIN, 0, 0, ABSTAIN, ABSTAIN]


def test_alone_it_makes_stargan_twins_and_keeps_that_models_answers(make_data):
    data, context = make_data(300), Context(0, "cpu")
    plain, alone, chained = (
        train(data, Method.parse(method), LOGISTIC, context).predict(data.features, data.groups).labels
        for method in ("stargan", "consistent", "stargan+consistent")
    )
    answered = alone != ABSTAIN
    assert 0.5 < answered.mean() < 1
    assert (alone[answered] == plain[answered]).all()
    assert (alone == chained).all()


def test_it_is_unsuited_after_a_generator_that_needs_labels(make_data):
    data = make_data(50)
    matched = data.add(data.features.take([0]), "nn", np.array([1]))
    with pytest.raises(Unsuited, match="nn cannot make them without their labels"):
        Consistent().fit(matched, None, Context())


def test_it_needs_groups_to_predict():
    with pytest.raises(InputError, match="needs each row's group"):
        ConsistentModel(Positive(), AddTarget(), np.arange(2)).predict(pd.DataFrame({"x": [1]}))


@pytest.mark.filterwarnings("ignore::fairtwin.FairnessWarning")
def test_a_stored_model_gives_the_same_answers(make_loans, tmp_path):
    loans = make_loans(300)
    rows = loans.drop(columns="approved")
    model = FairClassifier("logistic", method="consistent", protected=["sex"]).fit(rows, loans["approved"])
    model.save(tmp_path / "model")
    answers = pd.Series(model.predict(rows))
    assert answers.isna().any()
    assert pd.Series(load_model(tmp_path / "model").predict(rows)).equals(answers)


def test_a_group_of_no_weight_gets_and_gives_no_twins(make_data):
    data = make_data()
    data = replace(data, groups=Groups.of(pd.DataFrame({"site": np.resize(list("abc"), len(data))})))
    data, method = data.reweighted((data.groups.codes != 2).astype(float)), Method.parse("stargan(steps=5)+consistent")
    made = augment(data, method, Context(0))
    assert np.bincount(made.groups.codes[len(data) :]).tolist() == np.bincount(data.groups.codes)[1::-1].tolist()
    model = train(data, method, create(Classifier, "logistic"), Context(0))
    assert len(model.predict(data.features, data.groups).labels) == len(data)
