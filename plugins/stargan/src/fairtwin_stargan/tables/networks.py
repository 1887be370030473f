"""The two table generators and their discriminator. A row is the one-hot tokens of its fields, side by side."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

NOISE = 4
"""Random inputs shared by a row's fields, through which fields that change together agree on how."""


@dataclass(frozen=True)
class Architecture:
    """All that is needed to build a generator again."""

    network: str
    width: int
    blocks: int
    sizes: list[int]
    groups: int


class DenseBody(nn.Module):
    """Fully connected layers; the default."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        tokens = sum(shape.sizes)
        self.entry = nn.Linear(tokens + shape.groups + NOISE, shape.width)
        self.blocks = nn.ModuleList(nn.Linear(shape.width, shape.width) for _ in range(shape.blocks))
        self.exit = nn.Linear(shape.width, tokens, bias=False)
        nn.init.normal_(self.entry.weight, std=(len(shape.sizes) + 1 + NOISE) ** -0.5)
        nn.init.zeros_(self.exit.weight)

    def forward(self, rows: Tensor, condition: Tensor) -> Tensor:
        hidden = self.entry(torch.cat([rows, condition], dim=1)).relu()
        for block in self.blocks:
            hidden = hidden + block(hidden).relu()
        logits: Tensor = self.exit(hidden)
        return logits


class ConvolutionalBody(nn.Module):
    """The paper's generator: StarGAN's two steps down, residual blocks and two steps up, in one dimension."""

    def __init__(self, shape: Architecture) -> None:
        super().__init__()
        width = shape.width
        self.down = nn.Sequential(
            _normalised(nn.Conv1d(1 + shape.groups + NOISE, width, 7, padding=3, bias=False)),
            _normalised(nn.Conv1d(width, 2 * width, 4, stride=2, padding=1, bias=False)),
            _normalised(nn.Conv1d(2 * width, 4 * width, 4, stride=2, padding=1, bias=False)),
        )
        self.blocks = nn.ModuleList(
            nn.Sequential(
                _normalised(nn.Conv1d(4 * width, 4 * width, 3, padding=1, bias=False)),
                _normalised(nn.Conv1d(4 * width, 4 * width, 3, padding=1, bias=False))[:-1],
            )
            for _ in range(shape.blocks)
        )
        last = nn.Conv1d(width, 1, 7, padding=3, bias=False)
        nn.init.zeros_(last.weight)
        self.up = nn.Sequential(
            _normalised(nn.ConvTranspose1d(4 * width, 2 * width, 4, stride=2, padding=1, bias=False)),
            _normalised(nn.ConvTranspose1d(2 * width, width, 4, stride=2, padding=1, bias=False)),
            last,
        )

    def forward(self, rows: Tensor, condition: Tensor) -> Tensor:
        tokens = rows.shape[1]
        length = max(8, tokens + -tokens % 4)  # halved twice, and instance norm needs two positions
        signal = functional.pad(rows, (0, length - tokens))[:, None]
        hidden = self.down(torch.cat([signal, condition[..., None].expand(-1, -1, length)], dim=1))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        logits: Tensor = self.up(hidden)[:, 0, :tokens]
        return logits


def _normalised(layer: nn.Conv1d | nn.ConvTranspose1d) -> nn.Sequential:
    # One group a channel is instance normalisation, on a faster kernel than InstanceNorm1d's.
    return nn.Sequential(layer, nn.GroupNorm(layer.out_channels, layer.out_channels), nn.ReLU())


class Generator(nn.Module):
    """Gives each field of a row a distribution over its tokens, and draws the twin from those.

    The body adds to two tables of logits by target group: `arrive`, for moving to a token, and `stay`, for keeping it.
    A third, `held`, is 1 on the fields that must not change.
    """

    field_of: Tensor
    first: Tensor
    last: Tensor
    held: Tensor

    def __init__(self, shape: Architecture, random: torch.Generator | None = None) -> None:
        super().__init__()
        sizes = torch.tensor(shape.sizes)
        field_of = torch.repeat_interleave(sizes)
        self.groups = shape.groups
        self.random = random
        self.body = DenseBody(shape) if shape.network == "dense" else ConvolutionalBody(shape)
        self.arrive = nn.Parameter(torch.zeros(shape.groups, len(field_of)))
        self.stay = nn.Parameter(torch.zeros(shape.groups, len(field_of)))
        self.register_buffer("field_of", field_of, persistent=False)
        self.register_buffer("first", sizes.cumsum(0) - sizes, persistent=False)
        self.register_buffer("last", sizes.cumsum(0) - 1, persistent=False)
        self.register_buffer("held", torch.zeros(shape.groups, len(field_of)))

    def forward(self, rows: Tensor, targets: Tensor) -> Tensor:
        """One-hot twins, so that the critic sees no softness to tell them by, with their probabilities' gradient."""
        draws = torch.rand(len(rows), NOISE + len(self.first), generator=self.random, device=rows.device)
        positions, probabilities = self.draw(rows, targets, draws)
        return self.one_hot(positions) + (probabilities - probabilities.detach())

    def draw(self, rows: Tensor, targets: Tensor, draws: Tensor) -> tuple[Tensor, Tensor]:
        """The positions of the twins' tokens, and every token's probability, given `NOISE` + fields uniform draws."""
        target = functional.one_hot(targets, self.groups).to(rows.dtype)
        logits = self.body(rows, torch.cat([target, (draws[:, :NOISE] - 0.5) * 12**0.5], dim=1))
        logits = torch.addcmul(torch.addmm(logits, target, self.arrive), rows.detach(), target @ self.stay)
        odds = torch.lerp(logits.clamp(-30, 30).exp(), rows.detach(), target @ self.held)
        probabilities = odds / self.spread(self.totals(odds))
        # Field j takes up the running total from j to j + 1. Draws keep clear of the ends, which rounding blurs.
        points = torch.arange(len(self.first), device=draws.device) + draws[:, NOISE:].clamp(1e-3, 1 - 1e-3)
        positions = torch.searchsorted(probabilities.detach().cumsum(dim=1), points)
        return positions.clamp(self.first, self.last), probabilities

    def one_hot(self, positions: Tensor) -> Tensor:
        return self.held.new_zeros(len(positions), len(self.field_of)).scatter_(1, positions, 1.0)

    def totals(self, values: Tensor) -> Tensor:
        """Sums over each field's tokens."""
        sums = values.new_zeros(len(values), len(self.first))
        return sums.scatter_add(1, self.field_of.expand_as(values), values)

    def spread(self, values: Tensor) -> Tensor:
        """Each field's value, repeated for its tokens."""
        return values.gather(1, self.field_of.expand(len(values), -1))


class Discriminator(nn.Module):
    """Dense layers under a critic and an attribute classifier.

    The critic has an output for each group. One output for all would accept a twin that resembles anybody.
    """

    def __init__(self, shape: Architecture, width: int) -> None:
        super().__init__()
        self.groups = shape.groups
        self.layers = nn.Sequential(
            nn.Linear(sum(shape.sizes), width),
            nn.LeakyReLU(0.2),
            nn.Linear(width, width),
            nn.LeakyReLU(0.2),
            nn.Linear(width, 2 * shape.groups),
        )

    def forward(self, rows: Tensor, groups: Tensor) -> tuple[Tensor, Tensor]:
        scores, logits = self.layers(rows).split(self.groups, dim=1)
        return scores.gather(1, groups[:, None]), logits
