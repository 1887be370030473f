"""Oversampling and SMOTE by group, Fair-SMOTE, and subsampling."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from fairtwin import Capabilities, Generator, Options, hookimpl

if TYPE_CHECKING:
    from fairtwin import Context, Dataset

API_VERSION = 1

Balance = Literal["group", "class", "class-within-group"]


class Balancing(Options):
    """What to fill up, after Iosifidis and Ntoutsi."""

    by: Balance = Field("group", description="what to balance; within groups, the largest is left alone")
    attribute: str | None = Field(None, description="the one protected attribute whose values are the groups")


class Oversample(Generator, Balancing):
    """Copies of random rows, until the groups or classes are balanced."""

    name = "oversample"
    capabilities = Capabilities(images=True)

    def generate(self, data: Dataset, context: Context) -> Dataset:
        from fairtwin_sampling.oversampling import oversample

        return oversample(self, data, context)


class Smote(Generator, Balancing):
    """New rows between neighbours, until the groups or classes are balanced."""

    name = "smote"

    k: int = Field(5, gt=0, le=100, description="the neighbours of a row that it may be mixed with, and that vote")
    scaled: bool = Field(True, description="standardise numbers to find neighbours; false keeps their own units")

    def generate(self, data: Dataset, context: Context) -> Dataset:
        from fairtwin_sampling.smote import smote

        return smote(self, data, context)


class FairSmote(Generator):
    """New rows until every class of every group is as large as the largest (Chakraborty et al.)."""

    name = "fair-smote"

    crossover: float = Field(0.8, ge=0, le=1, description="the chance that a column is changed")
    step: float = Field(0.8, ge=0, le=1, description="the share of two neighbours' difference that a number moves by")
    situation_testing: bool = Field(False, description="then drop rows whose predicted label hangs on their group")

    def generate(self, data: Dataset, context: Context) -> Dataset:
        from fairtwin_sampling.fair_smote import fair_smote

        return fair_smote(self, data, context)


class Subsample(Generator):
    """Keeps a number of each group's rows, with its label shares."""

    name = "subsample"
    capabilities = Capabilities(images=True)

    largest: int | None = Field(None, gt=0, description="the rows to keep of the largest group; all by default")
    others: int | None = Field(None, ge=0, description="the rows to keep of each other group; all by default")

    def generate(self, data: Dataset, context: Context) -> Dataset:
        from fairtwin_sampling.subsampling import subsample

        return subsample(self, data, context)


@hookimpl
def fairtwin_generators() -> list[type[Generator]]:
    return [Oversample, Smote, FairSmote, Subsample]
