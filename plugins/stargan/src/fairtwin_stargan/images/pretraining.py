"""Teaches the small discriminator's attribute classifier first, and then hardens it.

Until it knows the groups, the generator has nothing to learn from. And an ordinary classifier gives way to faint
stripes, which the generator finds within a hundred steps; one that has been trained against the worst small change
gives way only to changes that people see too, such as eyebrows and lips.
"""

import torch
from torch import Tensor
from torch.nn import functional

from fairtwin_stargan.images.batches import Sampler, batches
from fairtwin_stargan.images.small_networks import AttributeClassifier
from fairtwin_stargan.images.tensors import resize

BATCH = 32
RATE = 6e-3
BRIGHTNESS, TINT = 0.2, 0.04
"""Random changes of lighting, so that the generator cannot pass by changing that."""
ATTACK = 0.025
"""The root mean square of the worst change, on the scale from -1 to 1."""


def pretrain(classifier: AttributeClassifier, sampler: Sampler, steps: int, device: torch.device) -> None:
    optimizer = torch.optim.AdamW(classifier.parameters(), weight_decay=0.05, fused=True)
    random = torch.Generator().manual_seed(sampler.seed)

    def learn(images: Tensor, groups: Tensor) -> None:
        optimizer.zero_grad()
        logits = classifier(images.contiguous(memory_format=torch.channels_last))
        torch.autograd.backward(functional.cross_entropy(logits, groups))
        optimizer.step()

    for step, batch in enumerate(batches(sampler, range(steps), BATCH, device)):
        done = (step + 0.5) / steps
        optimizer.param_groups[0]["lr"] = RATE * min(done / 0.15, (1 - done) / 0.85)
        noise = torch.randn(BATCH, 4, 1, 1, generator=random).to(device)
        images = (batch.sources + 1) * (1 + BRIGHTNESS * noise[:, :1] + TINT * noise[:, 1:]) - 1
        learn(images.requires_grad_(done > 0.5), batch.source_groups)
        if images.grad is not None:
            slope = resize(resize(images.grad, sampler.size // 2), sampler.size)  # as smooth as the generator's fields
            worst = slope / slope.square().mean((1, 2, 3), keepdim=True).sqrt().clamp_min(1e-20)
            learn(images.detach() + ATTACK * min(1, 5 * (done - 0.5)) * worst, batch.source_groups)
