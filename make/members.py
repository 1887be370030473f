"""A hatch hook that gives the metapackage its members.

From a clone or a git URL they are the folders beside this one. With FAIRTWIN_RELEASE set they are names and versions,
so that a built wheel holds no path of the machine that built it.
"""

import os
import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface

EXTRAS = {"fairtwin-faiss": "[cpu]"}


class Members(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        root = Path(self.root).resolve()
        metadata["dependencies"] = []
        for folder in (root / "registry", root / "core", *sorted(root.glob("plugins/*/"))):
            project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
            where = f"=={project['version']}" if os.environ.get("FAIRTWIN_RELEASE") else f" @ {folder.as_uri()}"
            metadata["dependencies"].append(f"{project['name']}{EXTRAS.get(project['name'], '')}{where}")
