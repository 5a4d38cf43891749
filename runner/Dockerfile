# Build from the repository's root: docker build -f runner/Dockerfile .
ARG BASE=python:3.12-slim
FROM $BASE

RUN command -v curl >/dev/null || { apt-get update -qq && apt-get install -y -qq --no-install-recommends curl && rm -rf /var/lib/apt/lists/*; }
# The official image ships the standard library without bytecode, which every task would then compile.
RUN python -m compileall -q -x '/tests?/|lib2to3|site-packages' "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')" \
 && useradd --uid 50000 --user-group --home-dir /opt/airflow --no-create-home airflow \
 && install -d -o 50000 -g 0 -m 775 /opt/airflow

COPY pyproject.toml /tmp/
RUN python -c "import tomllib; print(*tomllib.load(open('/tmp/pyproject.toml', 'rb'))['dependency-groups']['runner'], sep='\n')" \
      >/tmp/requirements.txt \
 && pip install --no-cache-dir --quiet --root-user-action=ignore -r /tmp/requirements.txt && rm /tmp/*

# For DAGFolders that come from git.
RUN apt-get update -qq && apt-get install -y -qq --no-install-recommends git openssh-client >/dev/null \
 && rm -rf /var/lib/apt/lists/*

COPY core/kubedag_core /opt/kubedag/kubedag_core
COPY sdk/kubedag /opt/kubedag/kubedag
COPY runner/kubedag_runner /opt/kubedag/kubedag_runner
RUN python -m compileall -q /opt/kubedag \
 && echo /opt/kubedag >"$(python -c 'import site; print(site.getsitepackages()[0])')/kubedag.pth"
# Lets `pip install apache-airflow-providers-...` work without bringing Airflow.
RUN python -m kubedag.providers.placeholder >/opt/kubedag/constraints.txt

ENV HOME=/opt/airflow PIP_CONSTRAINT=/opt/kubedag/constraints.txt
WORKDIR /opt/airflow
USER 50000:50000
ENTRYPOINT ["python", "-P", "-m", "kubedag_runner"]
