"""A stored model: a skops archive, with a manifest that can be read before anything in it is built."""

from __future__ import annotations

import io
import json
import platform
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import skops.io
from pydantic import BaseModel, ValidationError
from sklearn.exceptions import InconsistentVersionWarning
from skops.io.exceptions import UntrustedTypesFoundException

from fairtwin.errors import FairnessWarning, InputError, existing_file
from fairtwin.plugins import LOCAL, catalogue, installed_versions
from fairtwin.predictor import Predictor
from fairtwin.tables import Recipe
from fairtwin.writing import write_atomically

FORMAT = 1
MANIFEST = "fairtwin.json"

CORE_TYPES = (
    "fairtwin.classifying.ClassifierModel",
    "fairtwin.classifying.Inputs",
    "fairtwin.own_columns.OwnColumns",
    "fairtwin.predictor.Predictor",
    *Recipe.stored_types,
    # Plain data inside scikit-learn's own estimators, which skops does not list.
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.utils._bunch.Bunch",
    # Histogram boosting checks its input with a partial of this function. A partial can bind only what is trusted.
    "functools.partial",
    "sklearn.utils.validation.check_array",
)


class _Version(BaseModel):
    """All that every format's manifest is sure to hold."""

    format: int


class Manifest(_Version):
    method: str
    classifier: str
    plugins: dict[str, list[str]]
    """The stored types that each plugin's package provides."""
    versions: dict[str, str]


def save(predictor: Predictor, path: Path) -> None:
    """Write atomically, and only a file that has been seen to load again."""
    try:
        content = skops.io.dumps(predictor, compression=ZIP_DEFLATED)
        types = skops.io.get_untrusted_types(data=content)
        skops.io.loads(content, trusted=types)
    except Exception as error:
        raise InputError(
            f"cannot store this model without pickle ({_cause(error)}); every part of it must be one that skops can "
            "store, so no lambda, local function or pandas object"
        ) from error
    plugins = {package: held for package, own in _plugin_types().items() if (held := sorted(own.intersection(types)))}
    manifest = Manifest(
        format=FORMAT,
        method=predictor.method,
        classifier=predictor.classifier,
        plugins={package: held for package, held in plugins.items() if package != LOCAL.package},
        versions={"python": platform.python_version(), **installed_versions()},
    )
    buffer = io.BytesIO(content)
    with ZipFile(buffer, "a", ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, manifest.model_dump_json(indent=2))
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, buffer.getvalue())
    if foreign := sorted(set(types) - _trusted()):
        message = f"{path} holds types that no installed plugin vouches for; load it with trusted={foreign}"
        warnings.warn(message, FairnessWarning, stacklevel=3)


def load(path: Path, trusted: Iterable[str | type] = ()) -> Predictor:
    """Build only the types of skops's own list, of core, of installed components, and of `trusted`."""
    manifest = read_manifest(path)
    allowed = _trusted() | {one if isinstance(one, str) else f"{one.__module__}.{one.__name__}" for one in trusted}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", InconsistentVersionWarning)  # it comes once per tree; see below
            predictor = skops.io.load(path, trusted=sorted(allowed))
        if not isinstance(predictor, Predictor):
            raise TypeError(f"it holds a {type(predictor).__name__}")
    except UntrustedTypesFoundException:
        refused = set(skops.io.get_untrusted_types(file=path)) - allowed
        raise InputError(f"cannot load {path}: {_why_refused(refused, manifest)}") from None
    except Exception as error:
        if changes := _changes(manifest, ["scikit-learn", "skops", "numpy", "fairtwin-core", *manifest.plugins]):
            raise InputError(f"cannot load {path} ({_cause(error)}); it is damaged, or needs {changes}") from error
        raise InputError(f"{path} is damaged ({_cause(error)}); copy it again, or fit the model again") from error
    if changes := _changes(manifest, ["scikit-learn"]):
        message = f"{path} was stored with {changes}; check its predictions, or install that version"
        warnings.warn(message, FairnessWarning, stacklevel=3)
    return predictor


def read_manifest(path: Path) -> Manifest:
    with existing_file(path).open("rb") as file:
        try:
            with ZipFile(file) as archive:
                content: Any = json.loads(archive.read(MANIFEST))
            found = _Version.model_validate(content).format
            if found <= FORMAT:
                return Manifest.model_validate(content)
        except Exception as error:
            cause = "its manifest is incomplete" if isinstance(error, ValidationError) else _cause(error)
            raise InputError(f"{path} is not a model from fairtwin fit, or is damaged ({cause})") from error
    raise InputError(f"{path} has format {found}, and this fairtwin reads formats up to {FORMAT}; upgrade fairtwin")


def _plugin_types() -> dict[str, set[str]]:
    types: dict[str, set[str]] = {}
    for entry in catalogue().entries:
        types.setdefault(entry.plugin.package, set()).update(entry.component.stored_types)
    return types


def _trusted() -> set[str]:
    return set(CORE_TYPES).union(*_plugin_types().values())


def _why_refused(types: set[str], manifest: Manifest) -> str:
    for package, held in manifest.plugins.items():
        if types.intersection(held):
            if failure := next((one for one in catalogue().failures if one.plugin.package == package), None):
                return str(failure)
            if package not in _plugin_types():
                return f"it needs the package {package}, which is not installed or is switched off"
    return (
        f"it holds types that no installed plugin vouches for: {', '.join(sorted(types))}. Building them could run "
        "code, so name them (--trust, or trusted= in Python) only if you know where the file came from"
    )


def _changes(manifest: Manifest, packages: Iterable[str]) -> str:
    now = installed_versions()
    return ", ".join(
        f"{name} {then} (this is {now.get(name, 'absent')})"
        for name in packages
        if (then := manifest.versions.get(name)) and then != now.get(name)
    )


def _cause(error: Exception) -> str:
    return str(error).strip("\"' \n").partition("\n")[0] or type(error).__name__
