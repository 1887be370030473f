"""Teaches the small discriminator's attribute classifier first. Its steps cost a third of the GAN's, and until it
knows the groups the generator has nothing to learn from."""

import torch
from torch.nn import functional

from fairtwin_stargan.images.batches import Sampler, batches
from fairtwin_stargan.images.small_networks import AttributeClassifier

BATCH = 32
RATE = 6e-3
BRIGHTNESS, TINT = 0.2, 0.04
"""Random changes of lighting, so that the generator cannot pass by changing that."""


def pretrain(classifier: AttributeClassifier, sampler: Sampler, steps: int, device: torch.device) -> None:
    optimizer = torch.optim.AdamW(classifier.parameters(), weight_decay=0.05, fused=True)
    random = torch.Generator().manual_seed(sampler.seed)
    for step, batch in enumerate(batches(sampler, range(steps), BATCH, device)):
        done = (step + 0.5) / steps
        optimizer.param_groups[0]["lr"] = RATE * min(done / 0.15, (1 - done) / 0.85)
        noise = torch.randn(BATCH, 4, 1, 1, generator=random).to(device)
        lit = (batch.sources + 1) * (1 + BRIGHTNESS * noise[:, :1] + TINT * noise[:, 1:]) - 1
        optimizer.zero_grad()
        torch.autograd.backward(functional.cross_entropy(classifier(lit), batch.source_groups))
        optimizer.step()
