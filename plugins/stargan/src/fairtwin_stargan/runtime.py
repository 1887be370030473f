"""Where and how torch runs. Its process-wide settings are left as the caller had them."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from fairtwin import InputError


def choose_device(name: str) -> torch.device:
    """The device that `auto`, `cpu`, `cuda` or `cuda:N` means on this machine."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= torch.cuda.device_count():
        raise InputError(f"there is no device {name!r}: torch sees {torch.cuda.device_count()} GPUs; use --device cpu")
    return device


@contextmanager
def torch_threads(count: int) -> Iterator[None]:
    """Run with a set number of threads, since torch's results change with it."""
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def seeded_layers(seed: int) -> Iterator[None]:
    """Seed the initial weights of layers built on the CPU inside the block, which torch draws from its global state."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield
