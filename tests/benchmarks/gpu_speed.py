"""Everything that runs on CUDA, beside its baseline: image training, ResNet features, table twins and matching."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from PIL import Image

from fairtwin import Context, Encoder, Generator, create, load_dataset
from fairtwin_stargan.images.batches import Sampler, batches
from fairtwin_stargan.images.fitting import new_trainer
from fairtwin_stargan.images.plan import plan_training
from fairtwin_stargan.images.tensors import repeatable
from fairtwin_stargan.images.trainer import Speed

GOAL = 2
SPEEDS = {
    "channels-last, read ahead": Speed(),
    "+ bfloat16": Speed(mixed=True),
    "+ CUDA graphs": Speed(mixed=True, graphs=True),
    "+ compiled (the default)": Speed(mixed=True, graphs=True, compiled=True),
}


def photographs(folder, count):
    """JPEGs of CelebA's shape."""
    rng = np.random.default_rng(0)
    for number in range(count):
        image = Image.fromarray(rng.integers(0, 256, (28, 22, 3), np.uint8)).resize((178, 218))
        image.save(folder / f"{number}.jpg")
    row = np.arange(count)
    table = pd.DataFrame(
        {"file": [f"{n}.jpg" for n in row], "smiles": row % 2, "sex": np.where(row // 2 % 2, "m", "f")}
    )
    table.to_csv(folder / "labels.csv", index=False)
    return load_dataset(folder / "labels.csv", images=folder, target="smiles", protected=["sex"], positive=1)


def training_rate(data, options, speed, device, steps):
    """Images a second. With no `speed`, in plain eager float32 with torch's default settings and layout."""
    plan = plan_training(create(Generator, "stargan", options), data)
    sampler = Sampler(data, plan.architecture.size, 0, jitter=False)
    sampler.held = None  # as for a large dataset, every image is decoded when it is needed
    trainer, warm = new_trainer(plan, 0, (speed or Speed()).on(device), device, None), steps // 5
    with repeatable(1, device, tf32=True):
        if speed is None:
            torch.backends.cudnn.deterministic = False
            for network in trainer.networks.values():
                network.to(memory_format=torch.contiguous_format)
        for step, batch in enumerate(batches(sampler, range(warm + steps), plan.batch, device)):
            if step == warm:
                start = now(device)
            if speed is None:
                batch = type(batch)(*(part.contiguous() for part in vars(batch).values()))
            trainer.advance(batch)
        return steps * plan.batch / (now(device) - start)


def now(device):
    if device.type == "cuda":
        torch.cuda.synchronize(device)
    return time.perf_counter()


def side_by_side(title, work, device):
    seconds = []
    for name in ("cpu", device.type):
        start = time.perf_counter()
        work(Context(0, name))
        seconds.append(now(device) - start)
    print(f"{title}: {seconds[0]:.1f} s on the CPU, {seconds[1]:.1f} s on {device.type}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rehearse", action="store_true", help="run a tiny form on the CPU, to check this script")
    rehearse = parser.parse_args().rehearse
    if not rehearse and not torch.cuda.is_available():
        print("skipped the GPU benchmarks: there is no CUDA device")
        return 0
    device = torch.device("cpu" if rehearse else "cuda")
    print("a rehearsal" if rehearse else torch.cuda.get_device_name(), "with torch", torch.__version__)
    options = {"scale": "paper", **({"size": 16, "width": 4, "blocks": 1} if rehearse else {"size": 128})}
    with tempfile.TemporaryDirectory() as folder:
        data, steps = photographs(Path(folder), 16 if rehearse else 1024), 5 if rehearse else 300
        plain = training_rate(data, options, None, device, steps)
        print(f"training, plain eager float32: {plain:,.0f} images a second")
        for name, speed in SPEEDS.items():
            rate = training_rate(data, options, speed, device, steps)
            print(f"training, {name}: {rate:,.0f} images a second, {rate / plain:.2f}×")
        encoder = create(Encoder, "resnet", {"cache": False, "size": 32 if rehearse else 128})
        encoder.fit(data.features.take(np.arange(2)), Context(0, "cpu"))  # downloads, outside the timing
        side_by_side(f"resnet, {len(data):,} images", lambda context: encoder.fit(data.features, context), device)

    table = load_dataset("german" if rehearse else "adult")
    for network in ("dense", "conv"):
        stargan = create(Generator, "stargan", {"network": network, **({"steps": 2} if rehearse else {})})
        side_by_side(f"stargan({network}) on a table", lambda c, g=stargan: g.fit(table, c), device)
    import faiss

    if rehearse or faiss.get_num_gpus():
        side_by_side("nn on a table", lambda context: context.generate("nn", table), device)
    else:
        print("skipped nn: this is the CPU build of FAISS")
    print(f"image training {'meets' if rate >= GOAL * plain else 'misses'} the goal of {GOAL}×")
    return int(not rehearse and rate < GOAL * plain)


if __name__ == "__main__":
    raise SystemExit(main())
