"""The entry module: the wrapper's name, capabilities and options. The work, and OxonFair, are in `offsets`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from fairtwin import Capabilities, Wrapper, hookimpl

if TYPE_CHECKING:
    from fairtwin import Context, Dataset, Learner, Model

API_VERSION = 1


class OxonFair(Wrapper):
    """A threshold for each inferred group, chosen by OxonFair on held-out rows."""

    name = "oxonfair"
    capabilities = Capabilities(images=True, multiclass=False)
    stored_types = ("fairtwin_oxonfair.offsets.OffsetModel",)

    goal: Literal["equalized-odds", "equal-opportunity", "demographic-parity"] = Field(
        "equalized-odds", description="the rates to make equal"
    )
    bound: float = Field(0.02, ge=0, le=1, description="the gap to allow on the held-out rows")
    validation: float = Field(0.25, gt=0, lt=1, description="the share of the real rows that is held out")

    @property
    def needs_positive(self) -> bool:
        return self.goal == "equal-opportunity"

    def fit(self, data: Dataset, learner: Learner, context: Context) -> Model:
        from fairtwin_oxonfair.offsets import fit_offsets

        return fit_offsets(self, data, learner, context.seed)


@hookimpl
def fairtwin_wrappers() -> list[type[Wrapper]]:
    return [OxonFair]
