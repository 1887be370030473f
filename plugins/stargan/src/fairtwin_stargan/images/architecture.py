"""What it takes to build the networks again."""

from dataclasses import dataclass

import torch
from torch import nn

from fairtwin_stargan.images.attributes import attribute_codes
from fairtwin_stargan.images.paper_networks import PaperGenerator, PatchDiscriminator
from fairtwin_stargan.images.small_networks import Retoucher, SmallDiscriminator


@dataclass(frozen=True)
class ImageArchitecture:
    scale: str
    size: int
    width: int
    blocks: int
    attributes: tuple[str, ...]
    levels: tuple[tuple[str, ...], ...]
    """For each group, its value of each attribute, as text."""

    def generator(self) -> nn.Module:
        network = PaperGenerator if self.scale == "paper" else Retoucher
        return network(torch.from_numpy(attribute_codes(self.levels)), self.size, self.width, self.blocks)

    def discriminator(self) -> nn.Module:
        network = PatchDiscriminator if self.scale == "paper" else SmallDiscriminator
        return network(torch.from_numpy(attribute_codes(self.levels)), self.size, self.width)


def on_device(network: nn.Module, device: torch.device) -> nn.Module:
    moved: nn.Module = network.to(device=device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return moved
