"""Of the provider modules that import under real Airflow, how many import under kubedag?

    python -m hack.provider_imports [PROVIDER...]

Counts operator, sensor, hook and transfer modules. Fails if a group falls under 97%.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

from hack.provider_environments import HOME, pair

TARGET = 0.97
GROUPS = {
    "main": "amazon google microsoft-azure postgres mysql snowflake databricks http slack ssh sftp docker github",
    "others": """airbyte apache-druid apache-hive apache-kafka apache-livy apache-spark atlassian-jira cncf-kubernetes
        common-sql datadog dbt-cloud discord elasticsearch ftp imap jenkins microsoft-mssql mongo openai opsgenie
        oracle pagerduty papermill redis salesforce smtp sqlite tableau telegram trino""",
}
PROBE = """
import importlib, json, pathlib, sys, sysconfig
host, report, *providers = sys.argv[1:]
if host == "kubedag":
    from kubedag import aliases
    aliases.install()
site = pathlib.Path(sysconfig.get_path("purelib"))
found = {}
for provider in providers:
    found[provider] = errors = {}
    for file in sorted(site.joinpath("airflow", "providers", *provider.split("-")).rglob("*.py")):
        parts = file.relative_to(site).with_suffix("").parts
        if parts[-1] != "__init__" and {"operators", "sensors", "hooks", "transfers"} & set(parts[:-1]):
            module = ".".join(parts)
            try:
                importlib.import_module(module)
                errors[module] = None
            except Exception as error:
                errors[module] = f"{type(error).__name__}: {error}"
pathlib.Path(report).write_text(json.dumps(found))
"""


def probe(python: Path, host: str, providers: list[str]) -> dict[str, dict[str, str | None]]:
    """By provider and module, the error that importing it gave."""
    report = HOME / f"{host}.json"
    env = {**os.environ, "AIRFLOW_HOME": str(HOME / "home")}
    subprocess.run([python, "-W", "ignore", "-c", PROBE, host, report, *providers], check=True, env=env)
    found: dict[str, dict[str, str | None]] = json.loads(report.read_text())
    return found


def measure(group: str, providers: list[str]) -> bool:
    airflow, kubedag = pair(group, providers)
    theirs, ours = probe(airflow, "airflow", providers), probe(kubedag, "kubedag", providers)
    passed = total = 0
    for provider in providers:
        errors = {module: ours[provider][module] for module, error in theirs[provider].items() if error is None}
        good = sum(error is None for error in errors.values())
        passed, total = passed + good, total + len(errors)
        print(f"{provider:20} {good:4} of {len(errors)}")
        for module, error in errors.items():
            if error:
                print(f"    {module}: {error}")
    print(f"{group}: {passed} of {total} ({passed / max(total, 1):.1%})\n")
    return total > 0 and passed >= TARGET * total


if __name__ == "__main__":
    groups = {"chosen": sys.argv[1:]} if sys.argv[1:] else {name: text.split() for name, text in GROUPS.items()}
    results = [measure(group, providers) for group, providers in groups.items()]
    sys.exit(0 if all(results) else 1)
