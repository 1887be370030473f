"""Finds a pretrained ResNet's files, in a local folder or on Hugging Face."""

import hashlib
from functools import cache
from pathlib import Path

from fairtwin import InputError, digest

CONFIG, WEIGHTS, PREPROCESSOR = "config.json", "model.safetensors", "preprocessor_config.json"


def weights_folder(model: str) -> Path:
    folder = Path(model).expanduser()
    if not folder.is_dir():
        folder = _download(model)
    for name in (CONFIG, WEIGHTS):
        if not (folder / name).is_file():
            raise InputError(f"the model {model} has no {name}; save it with transformers' save_pretrained")
    return folder


def weights_key(folder: Path) -> str:
    """A hash of the files that decide the features."""
    files = [folder / name for name in (CONFIG, WEIGHTS, PREPROCESSOR) if (folder / name).is_file()]
    return digest(*(_hash(file, file.stat().st_mtime_ns) for file in files))


@cache
def _hash(file: Path, modified: int) -> bytes:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").digest()


@cache
def _download(model: str) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        folder = Path(hf_hub_download(model, CONFIG)).parent
        for name in (WEIGHTS, PREPROCESSOR):
            try:
                hf_hub_download(model, name, revision=folder.name)
            except EntryNotFoundError:
                continue
    except Exception as error:  # the hub's own errors, and those of whichever HTTP library it uses
        raise InputError(
            f"{model!r} is not a folder, and could not be fetched from Hugging Face ({type(error).__name__}); "
            "check the name and the network, give a local folder, or use the encoder pixels"
        ) from None
    return folder
