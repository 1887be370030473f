"""Lets OxonFair choose what to add to each inferred group's scores, and keeps only that."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from oxonfair import DataDict, FairPredictor, group_metrics

from fairtwin import Dataset, Features, Floats, Groups, Ints, Learner, Model, Prediction, Unsuited, split

if TYPE_CHECKING:
    from fairtwin_oxonfair import OxonFair

MOST_GROUPS = 4
"""OxonFair's search grows exponentially with their number."""
SURE = 2 / 3
"""As in OxonFair, rows whose likeliest group is less likely than this form a group of their own."""
GAPS = {
    "equalized-odds": group_metrics.equalized_odds_max,
    "equal-opportunity": group_metrics.equal_opportunity,
    "demographic-parity": group_metrics.demographic_parity,
}


@dataclass(frozen=True)
class OffsetModel(Model):
    """OxonFair's own predictor holds the held-out rows and functions, so it could not be stored."""

    scorer: Model
    guesser: Model
    offsets: Floats

    def predict(self, features: Features, groups: Groups | None = None) -> Prediction:
        chances = _chances(self.scorer, features, groups)
        offsets = self.offsets[_guesses(self.guesser, features, groups)]
        return Prediction((chances[:, 1] + offsets > chances[:, 0]).astype(np.intp))

    def notes(self) -> tuple[str, ...]:
        return ("oxonfair guesses each row's group from its features, and treats the guessed groups apart.",)


def fit_offsets(options: OxonFair, data: Dataset, learner: Learner, seed: int) -> OffsetModel:
    if len(data.groups) > MOST_GROUPS:
        raise Unsuited(f"oxonfair takes up to {MOST_GROUPS} groups, and there are {len(data.groups)}")
    training, held = split(data, options.validation, seed)
    held = held.resampled(seed)  # OxonFair takes no weights
    scorer = learner.fit(training)
    guesser = learner.fit(replace(training.real(), labels=training.real().groups.codes, classes=data.groups.names))

    # OxonFair needs every inferred group to occur, so the others keep an offset of 0.
    guessed, places = np.unique(_guesses(guesser, held.features, held.groups), return_inverse=True)
    rows = DataDict(held.labels, _chances(scorer, held.features, held.groups), held.groups.codes)
    search = FairPredictor(None, rows, inferred_groups=lambda _: np.eye(len(guessed))[places], threshold=0)
    search.fit(group_metrics.accuracy, GAPS[options.goal], options.bound)
    offsets = np.zeros(len(data.groups) + 1)
    offsets[guessed] = search.offset
    return OffsetModel(scorer, guesser, offsets)


def _guesses(guesser: Model, features: Features, groups: Groups | None) -> Ints:
    chances = _chances(guesser, features, groups)
    return np.asarray(np.where(chances.max(axis=1) < SURE, 0, chances.argmax(axis=1) + 1))


def _chances(model: Model, features: Features, groups: Groups | None) -> Floats:
    chances = model.predict(features, groups).probabilities
    if chances is None:
        raise Unsuited("oxonfair needs a classifier that gives probabilities")
    return chances
