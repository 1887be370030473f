import math

import pytest
import torch
from torch import nn

from fairtwin_stargan.training import Batch, CycleLoss, Schedule, Trainer


class Slide(nn.Module):
    """Adds a learnt offset for the target group."""

    def __init__(self, offsets):
        super().__init__()
        self.offsets = nn.Parameter(torch.tensor(offsets))

    def forward(self, rows, targets):
        return rows + self.offsets[targets]


class Plane(nn.Module):
    """Scores a row as 3 x + 4 y, and has no opinion of its group."""

    def __init__(self):
        super().__init__()
        self.slope = nn.Parameter(torch.tensor([3.0, 4.0]))

    def forward(self, rows, groups):
        return rows @ self.slope, torch.zeros(len(rows), 2)


BATCH = Batch(
    torch.tensor([[1.0, 0.0]]), torch.tensor([0]), torch.tensor([1]), torch.tensor([[0.0, 2.0]]), torch.tensor([1])
)


def trainer(**schedule):
    generator = Slide([[0.0, 0.0], [0.0, 1.0]])
    return Trainer(generator, Plane(), CycleLoss(10), Schedule(**schedule), torch.Generator().manual_seed(0))


def test_the_losses_are_the_papers():
    loop = trainer(steps=1)
    twins = loop.generator(BATCH.sources, BATCH.targets)
    # The twin (1, 1) scores 7 and the real row 8; the slope is 5; the twin's twin is 1 away in one of two features.
    assert loop.discriminator_loss(BATCH, twins.detach()).item() == pytest.approx(7 - 8 + 10 * 4**2 + math.log(2))
    assert loop.generator_loss(BATCH, twins).item() == pytest.approx(-7 + math.log(2) + 10 * 0.5)


def test_the_generator_is_updated_once_for_several_critic_updates():
    loop = trainer(steps=12, critic_steps=3)
    loop.run(lambda: BATCH)
    assert loop.discriminator_optimizer.state[loop.discriminator.slope]["step"] == 12
    assert loop.generator_optimizer.state[loop.generator.offsets]["step"] == 4


def test_the_learning_rate_holds_for_half_of_the_steps_and_then_falls():
    assert [Schedule(steps=8).decay(step) for step in (0, 4, 6, 8)] == [1, 1, 0.5, 0]
