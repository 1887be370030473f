"""How a user's table becomes a dataset."""

from dataclasses import dataclass, replace

import pandas as pd

from fairtwin.components import Roles
from fairtwin.data.dataset import About, Dataset


@dataclass(frozen=True)
class Recipe:
    names: list[str]


def understand(frame: pd.DataFrame, roles: Roles, name: str = "data") -> Dataset:
    protected = frame[list(roles.protected)]
    features = frame.drop(columns=[roles.target, *roles.protected, *roles.drop])
    features = features.astype({n: "category" for n, c in features.items() if c.dtype.kind not in "if"})
    for n, c in features.items():
        if c.dtype == "category" and any(p.groupby(c, observed=True).nunique().max() == 1 for _, p in protected.items()):
            features = features.drop(columns=n)
    classes = sorted(frame[roles.target].unique().tolist(), key=lambda value: (value == roles.positive, value))
    labels = pd.Categorical(frame[roles.target].astype(object), classes)
    return replace(Dataset.of(features, labels, protected), about=About(name, str(roles.target)))
