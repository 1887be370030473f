"""Real installs into new environments, from a clone of the last commit. Run with `make install-check`."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def call(*command, cwd, check=True):
    hidden = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "VIRTUAL_ENV")
    env = {name: value for name, value in os.environ.items() if name not in hidden}
    env["FAIRTWIN_CACHE"] = str(Path(cwd, "cache"))
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=env, capture_output=True, text=True)
    assert not check or done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stdout}\n{done.stderr}"
    return done


@dataclass
class Environment:
    """A virtual environment, and an empty folder in which its commands run."""

    venv: Path
    folder: Path

    def run(self, program, *arguments, check=True):
        return call(self.venv / "bin" / program, *arguments, cwd=self.folder, check=check)

    def install(self, *arguments):
        return self.run("pip", "install", "--quiet", "--no-compile", *arguments)


@pytest.fixture(scope="session")
def new_environment(tmp_path_factory):
    def make(python=sys.executable):
        made = Environment(tmp_path_factory.mktemp("venv"), tmp_path_factory.mktemp("work"))
        call(python, "-m", "venv", made.venv, cwd=made.folder)
        return made

    return make


@pytest.fixture(scope="session")
def new_clone(tmp_path_factory):
    def make():
        folder = tmp_path_factory.mktemp("clone")
        call("git", "clone", "--quiet", ROOT, folder, cwd=folder)
        return folder

    return make


@pytest.fixture(scope="session")
def wheels(new_clone, tmp_path_factory):
    """The folder that `make wheels` gives. The clone that built it is gone."""
    clone, folder = new_clone(), tmp_path_factory.mktemp("wheels") / "dist"
    call("make", "wheels", f"PYTHON={sys.executable}", cwd=clone)
    (clone / "dist").rename(folder)
    call("rm", "-rf", clone, cwd=folder)
    return folder
