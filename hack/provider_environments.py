"""Two virtual environments with the same provider releases: one under real Airflow, one under kubedag."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).parent.parent
HOME = ROOT / ".providers_cache"
AIRFLOW = "apache-airflow==3.3.2"
PREFIX = "apache-airflow-providers-"


def uv(*args: str | Path) -> str:
    return subprocess.run(
        [sys.executable, "-m", "uv", "-q", *args], check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def environment(folder: Path, *requirements: str | Path) -> Path:
    """Make or update a virtual environment, and return its Python."""
    uv("venv", "--allow-existing", "--python", sys.executable, folder)
    python = folder / "bin" / "python"
    uv("pip", "install", "--python", python, *requirements)
    return python


def light(folder: Path, *requirements: str | Path) -> Path:
    """kubedag from this checkout, with providers and without Airflow."""
    python = environment(folder, "--editable", ROOT)
    subprocess.run([python, "-m", "kubedag.providers.placeholder"], check=True, stdout=subprocess.DEVNULL)
    return environment(folder, *requirements)


def pair(name: str, providers: Sequence[str], *options: str) -> tuple[Path, Path]:
    """The Python that has Airflow, and the one that has kubedag."""
    wanted = [PREFIX + provider for provider in providers]
    theirs = environment(HOME / f"{name}-airflow", *options, AIRFLOW, *wanted)
    pins = [line for line in uv("pip", "freeze", "--python", theirs).split() if line.partition("==")[0] in wanted]
    return theirs, light(HOME / f"{name}-kubedag", *options, *pins)
