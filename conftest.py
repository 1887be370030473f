"""Fixtures for every package's tests."""

import os

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from fairtwin import Dataset

settings.register_profile(
    "quick", max_examples=20, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    os.environ["FAIRTWIN_CACHE"] = str(tmp_path_factory.mktemp("cache"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("there is no CUDA device")


@pytest.fixture(scope="session")
def make_loans():
    """Makes a table in which `role` is a proxy for `sex`, and the first group is approved most often."""

    def make(rows=600, groups=2, classes=2, seed=0):
        rng = np.random.default_rng(seed)
        shares = np.linspace(2, 1, groups)
        group = rng.choice(groups, rows, p=shares / shares.sum())
        income = rng.normal(50, 12, rows).round(1)
        years = rng.poisson(6, rows)
        role = np.where(rng.random(rows) < 0.8, group, rng.integers(0, groups + 1, rows))
        merit = (income - 50) / 8 + (years - 6) / 4 + 1.5 * (group == 0) + rng.logistic(0, 0.6, rows)
        label = np.searchsorted(np.quantile(merit, np.arange(1, classes) / classes), merit)
        return pd.DataFrame(
            {
                "income": income,
                "years": years,
                "role": [f"role {number}" for number in role],
                "city": rng.choice(["Bath", "Leeds", "York"], rows),
                "sex": np.array(["male", "female", *(f"other {n}" for n in range(groups))])[group],
                "approved": np.array(["no", "yes"] if classes == 2 else [f"grade {n}" for n in range(classes)])[label],
            }
        )

    return make


@pytest.fixture(scope="session")
def make_data(make_loans):
    """Makes the same table as a Dataset."""

    def make(*args, **kwargs):
        loans = make_loans(*args, **kwargs)
        features = loans.drop(columns=["sex", "approved"]).astype({"role": "category", "city": "category"})
        return Dataset.of(features, loans["approved"], loans[["sex"]])

    return make
