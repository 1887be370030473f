"""The content loss for tables: the cycle loss and a charge for each change, at weights that set themselves."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from fairtwin_stargan.tables.networks import Generator
from fairtwin_stargan.training import Batch

FIRST_WEIGHT, LEAST_WEIGHT, GREATEST_WEIGHT = 0.05, 0.001, 3.0
ADAPTATION = 0.03
CYCLE_SHARE = 0.3
COPY_WEIGHT = 0.6
"""A twin that equals its source teaches nothing, and pays this times the strongest proxy's allowance."""


class AdaptiveContentLoss:
    """Holds each field to its allowance of changes, for each target group.

    A fixed weight does nothing on one table and freezes another. Here each weight is a Lagrange multiplier: it rises
    while twins change the field more often than `allowance`, and falls while they change it less.
    """

    def __init__(self, generator: Generator, quantiles: Tensor, allowance: Tensor) -> None:
        self.generator = generator
        self.ordered = (~quantiles.isnan()).float()
        self.quantiles = quantiles.nan_to_num()
        self.allowance = allowance
        self.copy_weights = COPY_WEIGHT * allowance.amax(dim=1, keepdim=True)
        # The charge for copies rewards a change whenever no other field changes. Every weight makes up for that on
        # average, so that the charge decides in which rows a field changes, but not in how many.
        unchanged = (1 - allowance).clamp(min=0.01)
        self.base_weights = self.copy_weights * unchanged.prod(dim=1, keepdim=True) / unchanged
        self.log_weights = torch.full_like(allowance, math.log(FIRST_WEIGHT))

    def __call__(self, batch: Batch, twins: Tensor, rebuilt: Tensor) -> Tensor:
        fields = self.generator
        kept = fields.totals(batch.sources * twins)
        with torch.no_grad():
            target = functional.one_hot(batch.targets, fields.groups).float()
            self._adapt(target, changed=1 - kept)
            weights = (1 - batch.sources) * (target @ (self.base_weights + self.log_weights.exp())[:, fields.field_of])
            # A number pays by how far it moves: from half of a category's charge to twice that.
            start = fields.spread(fields.totals(batch.sources * self.quantiles))
            length = 1 + self.ordered * (1.5 * (self.quantiles - start).abs() - 0.5)
        # Between one-hot rows, the mass on other tokens is half of the paper's L1 distance.
        charges = (weights * (length * twins + CYCLE_SHARE * rebuilt)).sum(dim=1)
        copies = self.copy_weights[batch.targets, 0] * kept.prod(dim=1)
        return (charges + copies).mean()

    def _adapt(self, target: Tensor, changed: Tensor) -> None:
        excess = target.T @ (changed - target @ self.allowance) * (len(self.allowance) / len(changed))
        self.log_weights += ADAPTATION * excess / (self.allowance + 0.05)
        self.log_weights.clamp_(math.log(LEAST_WEIGHT), math.log(GREATEST_WEIGHT))
