"""Reweighing, through AIF360."""

from __future__ import annotations

from typing import TYPE_CHECKING

from fairtwin import Capabilities, Generator, hookimpl

if TYPE_CHECKING:
    from fairtwin import Context, Dataset

API_VERSION = 1


class Reweigh(Generator):
    """Weights that make the label independent of the group (Kamiran and Calders)."""

    name = "reweigh"
    capabilities = Capabilities(images=True)

    def generate(self, data: Dataset, context: Context) -> Dataset:
        from fairtwin_aif360.reweighing import factors

        return data.reweighted(data.weights * factors(data))


@hookimpl
def fairtwin_generators() -> list[type[Generator]]:
    return [Reweigh]
