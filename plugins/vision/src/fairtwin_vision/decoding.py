"""Turns an image file into a square of RGB pixels."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageOps

from fairtwin import Pixels

FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "PPM")
"""Pillow knows more, but opens some of them with outside programs."""
SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".ppm", ".pgm")


def decode(content: bytes, size: int) -> Pixels:
    """The largest central square of the upright image, on white where it is transparent."""
    with Image.open(BytesIO(content), formats=FORMATS) as opened:
        opened.draft(None, (size, size))  # a large JPEG decodes much faster at a fraction of its size
        image = ImageOps.exif_transpose(opened)
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip rather than scale
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode == "F" and (values := np.asarray(image)).max() <= 1:  # fractions, which it would round to black
        image = Image.fromarray((values.clip(0) * 255).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return square(image.convert("RGB"), size)


def square(image: Image.Image, size: int) -> Pixels:
    return np.asarray(ImageOps.fit(image, (size, size), Image.Resampling.BICUBIC))
