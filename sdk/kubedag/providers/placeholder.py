"""Stand-ins for Airflow's own distributions, so that installing a provider does not install Airflow.

Every provider requires `apache-airflow`. A stand-in is metadata with no code: pip and uv find the requirement met.
`python -m kubedag.providers.placeholder` puts them in the current environment and prints matching pip constraints.
"""

import sys
import sysconfig
from importlib import metadata
from pathlib import Path

from kubedag_core.model import Invalid

from .host import STANDARD_VERSION, VERSION

MARK = "+kubedag"
VERSIONS = {
    "apache-airflow": VERSION,
    "apache-airflow-core": VERSION,
    "apache-airflow-task-sdk": "1.3.2",
    "apache-airflow-providers-standard": STANDARD_VERSION,
}
# Providers import these without requiring them, because Airflow does. They arrive with the first provider.
ASSUMED = (
    "attrs",
    "deprecated",
    "dill",
    "packaging",
    "python-slugify",
    "requests",
    "sqlalchemy",
    "tabulate",
    "tenacity",
    "typing-extensions",
)


def real_airflow() -> str | None:
    """The name and version of a real Airflow distribution in this environment."""
    for name in VERSIONS:
        for found in metadata.distributions(name=name):
            if not found.version.endswith(MARK):
                return f"{name} {found.version}"
    return None


def constraints() -> str:
    """Pins that make pip refuse to replace a stand-in with the real thing."""
    return "".join(f"{name}=={version}{MARK}\n" for name, version in VERSIONS.items())


def install() -> None:
    if real := real_airflow():
        raise Invalid(
            f"{real} is installed in {sys.prefix}; give kubedag and its providers an environment of their own"
        )
    site = Path(sysconfig.get_path("purelib"))
    for name, version in VERSIONS.items():
        stem = name.replace("-", "_")
        folder = site / f"{stem}-{version}{MARK}.dist-info"
        for earlier in site.glob(f"{stem}-*{MARK}.dist-info"):
            earlier.rename(folder)
        folder.mkdir(exist_ok=True)
        fields = [
            "Metadata-Version: 2.1",
            f"Name: {name}",
            f"Version: {version}{MARK}",
            "Summary: kubedag's stand-in, with no code, so that providers install without Airflow",
            *(f"Requires-Dist: {each}" for each in ASSUMED if name == "apache-airflow"),
        ]
        (folder / "METADATA").write_text("\n".join(fields) + "\n")
        (folder / "RECORD").write_text(f"{folder.name}/METADATA,,\n{folder.name}/RECORD,,\n")


if __name__ == "__main__":
    try:
        install()
    except Invalid as error:
        sys.exit(str(error))
    print(constraints(), end="")
