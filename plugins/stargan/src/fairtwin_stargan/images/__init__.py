"""StarGAN for images. This module and `options` are light: the entry module imports them."""
