"""What to install when a provider or a package is not there."""

PROVIDERS = "airflow.providers."
UMBRELLAS = ("apache", "atlassian", "cncf", "common", "dbt", "ibm", "microsoft")  # each holds several providers
_PREFIX = "apache-airflow-providers-"
_PACKAGES = {
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "github": "PyGithub",
    "MySQLdb": "mysqlclient",
    "PIL": "pillow",
    "psycopg2": "psycopg2-binary",
    "sklearn": "scikit-learn",
    "slugify": "python-slugify",
    "snowflake": "snowflake-connector-python",
}
_TYPES = {
    "aws": "amazon",
    "azure": "microsoft-azure",
    "gcpbigquery": "google",
    "kubernetes": "cncf-kubernetes",
    "mssql": "microsoft-mssql",
    "redshift": "amazon",
    "slackwebhook": "slack",
    "spark": "apache-spark",
    "wasb": "microsoft-azure",
}


def provider_of_type(kind: str) -> str:
    """The likely provider of a connection type or a task decorator."""
    word = kind.partition("_")[0]
    return _PREFIX + _TYPES.get(word, word)


def advice(module: str) -> str:
    """The end of the message for a module that was not found."""
    from importlib import metadata

    parts = module.removeprefix(PROVIDERS).split(".")
    length = 2 if parts[0] in UMBRELLAS else 1
    if module.startswith(PROVIDERS) and parts[0] != "standard":
        package = _PREFIX + "-".join(parts[:length])
        if any(metadata.distributions(name=package)):
            return f"; the installed release of {package} has no such module"
    elif module.startswith("airflow."):
        return "; kubedag does not have this part of Airflow"
    elif "." in module:
        return "; add the package that holds it to the requirements of the task's image"
    else:
        package = _PACKAGES.get(module, module)
    return f"; add {package} to the requirements of the task's image, or run `kubedag providers install {package}`"
