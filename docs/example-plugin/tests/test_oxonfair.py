import numpy as np
import pytest
from oxonfair import DataDict, FairPredictor, group_metrics

from fairtwin import Classifier, Context, Method, checks_for, compare, create, load_dataset, split, train


@pytest.mark.parametrize("check", checks_for("oxonfair"), ids=str)
def test_it_keeps_the_plugin_contract(check):
    check()


def test_it_predicts_as_oxonfair_does():
    training, test = split(load_dataset("adult"), 0.33, 0)
    method, context = Method.parse("oxonfair"), Context(0)
    model = train(training, method, create(Classifier, "logistic"), context)

    def scores(rows):
        return np.hstack([part.predict(rows.features).probabilities for part in (model.scorer, model.guesser)])

    held = split(training, 0.25, context.of(method.wrappers[0]).seed)[1]
    rows = DataDict(held.labels, scores(held), held.groups.codes)
    direct = FairPredictor(lambda s: s[:, :2].copy(), rows, inferred_groups=lambda s: s[:, 2:])
    direct.fit(group_metrics.accuracy, group_metrics.equalized_odds_max, 0.02)
    assert np.array_equal(model.predict(test.features).labels, direct.predict(DataDict(test.labels, scores(test))))


def test_it_narrows_the_gap_on_adult_in_a_grid():
    results = compare("adult", methods=["none", "oxonfair"], repeats=3, jobs=1)
    plain, fair = (row for _, row in results.summary().iterrows())
    assert fair["fpr_gap"] < plain["fpr_gap"] / 2
    assert fair["accuracy"] > plain["accuracy"] - 0.03
