"""The first paper's image tables on FairFace, and how good the small StarGAN's twins are.

    python tests/benchmarks/faces.py gender|judge|ages|two FAIRFACE [--out FOLDER]

`gender` saves the generator that `judge` and `ages` load. The run folders show faces.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from torch import nn

import fairtwin

ROWS = ["none", "reweigh", "{gan}", "nn", "{gan}+consistent", "{gan}+redrawn", "auto"]
"""Those of Tables 2 and 3, and two more."""
TWO = {"protected": ["gender", "race=White"], "rows": 4000}
JUDGE_SIDE, JUDGE_STEPS = 48, 2000


def judge(images, generator):
    """Ask a second gender classifier: a network with another design, size and seed than the discriminator's."""
    data = fairtwin.load_dataset("fairface", images=images)
    train, test = data.take(~data.is_test), data.take(data.is_test)
    network, sources = train_judge(train, 0), test.groups.codes
    stargan = fairtwin.create(fairtwin.Generator, "stargan", {"load": generator})
    twins = stargan.fit(train, fairtwin.Context(0)).translate(test.features, sources, 1 - sources)
    with torch.no_grad():
        real, made = (
            torch.cat([network(tensor(batch)) for batch in shown.batches(JUDGE_SIDE)]).argmax(1).numpy()
            for shown in (test.features, twins)
        )
    print(f"all: {np.mean(made != sources):.1%} of twins pass, and {np.mean(real == sources):.1%} of real images")
    for code, name in enumerate(test.groups.names):
        passes, real_passes = np.mean(made[sources != code] == code), np.mean(real[sources == code] == code)
        print(f"{name}: {passes:.1%} of twins pass, and {real_passes:.1%} of real images")


def tensor(pixels):
    return torch.from_numpy(np.ascontiguousarray(pixels)).permute(0, 3, 1, 2) / 127.5 - 1


def train_judge(data, seed):
    torch.manual_seed(seed)
    rng, pixels, layers = np.random.default_rng(seed), data.features.read(JUDGE_SIDE), []
    for before, after in ((3, 16), (16, 32), (32, 64), (64, 64)):
        layers += [nn.Conv2d(before, after, 3, padding=1), nn.MaxPool2d(2), nn.BatchNorm2d(after), nn.ReLU()]
    network = nn.Sequential(*layers, nn.Flatten(), nn.Dropout(0.3), nn.Linear(64 * 9, 2))
    optimizer = torch.optim.AdamW(network.to(memory_format=torch.channels_last).parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, total_steps=JUDGE_STEPS)
    for step in range(JUDGE_STEPS):
        rows = rng.integers(0, len(data), 32)
        batch = np.roll(pixels[rows, :, :: 1 if step % 2 else -1], rng.integers(-2, 3, 2), (1, 2))
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(tensor(batch)), torch.from_numpy(data.groups.codes[rows])).backward()
        optimizer.step()
        schedule.step()
    return network.eval()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["gender", "judge", "ages", "two"])
    parser.add_argument("images", type=Path, help="a copy of FairFace")
    parser.add_argument("--out", type=Path, default=Path("fairtwin-runs"))
    arguments = parser.parse_args()
    part, saved = arguments.part, arguments.out / "faces-generator"
    if part == "judge":
        return judge(arguments.images, saved)
    gan, options = {
        "gender": (f"stargan(weight=1,save='{saved}')", {}),
        "ages": (f"stargan(weight=1,load='{saved}')", {"target": "age"}),
        "two": ("stargan(weight=1)", TWO),
    }[part]
    rows = [row for row in ROWS if part != "two" or "redrawn" not in row]
    methods = [{"label": row.format(gan="stargan"), "steps": row.format(gan=gan)} for row in rows]
    analyses = [] if part == "ages" else ["image-audit", "twin-sheet", "grad-cam"]
    start = time.process_time()
    results = fairtwin.compare(
        "fairface",
        images=arguments.images,
        **options,
        encoder="resnet",
        methods=methods,
        analyses=analyses,
        examples=True,
        repeats=1,
        jobs=0,
        out=arguments.out / f"faces-{part}",
        force=True,
    )
    print((100 * results.summary()[["accuracy", "tpr_gap", "fpr_gap", "coverage"]]).round(2).to_string())
    for name in ("groups", "image_audit", "notes"):
        if name in results.tables:
            print(results.tables[name].drop(columns=["dataset", "classifier", "repeat"]).round(3).to_string())
    print(f"{time.process_time() - start:.0f} CPU seconds")
    return int(results.failed)


if __name__ == "__main__":
    raise SystemExit(main())
