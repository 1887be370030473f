"""StarGAN's losses and training loop. Tables and images differ only in the networks and batches they bring.

The generator is called as `generator(rows, targets)` and returns twins of the same shape. The discriminator is called
as `discriminator(rows, groups)` and returns the critic's scores (one or more per row; it may ignore `groups`) and the
attribute classifier's logits. Neither ever sees a label.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class Batch:
    """Rows to translate, and equally many real rows for the discriminator to compare their twins with."""

    sources: Tensor
    source_groups: Tensor
    targets: Tensor
    real: Tensor
    real_groups: Tensor


ContentLoss = Callable[[Batch, Tensor, Tensor], Tensor]
"""The weighted cost of losing content, from a batch, its twins, and those twins translated back."""


@dataclass(frozen=True)
class CycleLoss:
    """The paper's content loss: a fixed weight on the L1 distance between a row and its twin's twin."""

    weight: float = 10.0

    def __call__(self, batch: Batch, twins: Tensor, rebuilt: Tensor) -> Tensor:
        return self.weight * (rebuilt - batch.sources).abs().mean()


@dataclass(frozen=True)
class Schedule:
    """How long and how fast to train. The defaults are StarGAN's."""

    steps: int
    critic_steps: int = 5
    """Discriminator updates for each generator update."""
    generator_rate: float = 1e-4
    discriminator_rate: float = 1e-4
    betas: tuple[float, float] = (0.5, 0.999)
    class_weight: float = 1.0
    penalty_weight: float = 10.0
    penalty_share: float = 1.0
    """The share of each batch on which the gradient penalty, the dearest term, is estimated."""

    def decay(self, step: int) -> float:
        """The factor on both learning rates: 1 for half of the steps, then falling linearly to 0."""
        return min(1.0, 2 * (1 - step / self.steps))


def gradient_penalty(discriminator: nn.Module, real: Tensor, twins: Tensor, groups: Tensor, mix: Tensor) -> Tensor:
    """E[(|grad D(x)| - 1)^2] at the points x = mix * real + (1 - mix) * twin."""
    between = torch.lerp(twins, real, mix.view(-1, *[1] * (real.dim() - 1))).requires_grad_()
    scores, _ = discriminator(between, groups)
    (slope,) = torch.autograd.grad(scores.sum(), between, create_graph=True)
    penalty: Tensor = (slope.flatten(1).norm(dim=1) - 1).square().mean()
    return penalty


class Trainer:
    """Trains a generator against a discriminator, drawing random numbers from `random` alone."""

    def __init__(
        self,
        generator: nn.Module,
        discriminator: nn.Module,
        content_loss: ContentLoss,
        schedule: Schedule,
        random: torch.Generator,
    ) -> None:
        self.generator = generator
        self.discriminator = discriminator
        self.content_loss = content_loss
        self.schedule = schedule
        self.random = random
        self.step = 0
        self.generator_optimizer = self._optimizer(generator)
        self.discriminator_optimizer = self._optimizer(discriminator)

    def run(self, next_batch: Callable[[], Batch]) -> None:
        """Take the remaining steps of the schedule."""
        while self.step < self.schedule.steps:
            self.advance(next_batch())

    def advance(self, batch: Batch) -> None:
        """Update the discriminator and, when its turn has come, the generator, on the same twins."""
        generators_turn = (self.step + 1) % self.schedule.critic_steps == 0
        with torch.set_grad_enabled(generators_turn):
            twins = self.generator(batch.sources, batch.targets)
        with torch.enable_grad():
            loss = self.discriminator_loss(batch, twins.detach())
            self._descend(self.discriminator_optimizer, loss, self.schedule.discriminator_rate)
            if generators_turn:
                self._descend(self.generator_optimizer, self.generator_loss(batch, twins), self.schedule.generator_rate)
        self.step += 1

    def discriminator_loss(self, batch: Batch, twins: Tensor) -> Tensor:
        """L_D = -L_adv + lambda_cls * L_cls(real), where L_adv is Wasserstein's with the gradient penalty."""
        size = len(twins)
        both = torch.cat([batch.real, twins])
        scores, logits = self.discriminator(both, torch.cat([batch.real_groups, batch.targets]))
        few = max(1, round(size * self.schedule.penalty_share))
        mix = self._mix(few, twins.device)
        penalty = gradient_penalty(self.discriminator, batch.real[:few], twins[:few], batch.targets[:few], mix)
        loss: Tensor = (
            scores[size:].mean()
            - scores[:size].mean()
            + self.schedule.penalty_weight * penalty
            + self.schedule.class_weight * functional.cross_entropy(logits[:size], batch.real_groups)
        )
        return loss

    def generator_loss(self, batch: Batch, twins: Tensor) -> Tensor:
        """L_G = L_adv + lambda_cls * L_cls(twins) + lambda_cyc * L_cyc, less the terms that G cannot change."""
        scores, logits = self.discriminator(twins, batch.targets)
        rebuilt = self.generator(twins, batch.source_groups)
        loss: Tensor = (
            -scores.mean()
            + self.schedule.class_weight * functional.cross_entropy(logits, batch.targets)
            + self.content_loss(batch, twins, rebuilt)
        )
        return loss

    def _descend(self, optimizer: torch.optim.Optimizer, loss: Tensor, rate: float) -> None:
        (group,) = optimizer.param_groups
        self._set_rate(group, rate * self.schedule.decay(self.step))
        optimizer.zero_grad()
        torch.autograd.backward(loss, inputs=group["params"])
        optimizer.step()

    # A trainer whose steps are replayed as CUDA graphs keeps these three in tensors of its own.

    def _optimizer(self, network: nn.Module) -> torch.optim.Optimizer:
        return torch.optim.Adam(network.parameters(), betas=self.schedule.betas, fused=True)

    def _set_rate(self, group: dict[str, Any], rate: float) -> None:
        group["lr"] = rate

    def _mix(self, count: int, device: torch.device) -> Tensor:
        return torch.rand(count, generator=self.random, device=device)
