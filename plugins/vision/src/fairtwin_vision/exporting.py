"""Writes images as files."""

from pathlib import Path

from PIL import Image

from fairtwin import Images


def write_images(images: Images, folder: Path) -> list[str]:
    """Real images and twins alike become lossless squares of one size, so that no file's form tells which it is."""
    names = [f"images/{row + 1:07}.png" for row in range(len(images))]
    (folder / "images").mkdir()
    for name, pixels in zip(names, (one for batch in images.batches() for one in batch), strict=True):
        Image.fromarray(pixels).save(folder / name, compress_level=1)
    return names
