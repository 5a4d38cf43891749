# The commands, for the chart's web page. Build from the repository's root: docker build -f cli/Dockerfile .
ARG BASE=python:3.12-slim
FROM $BASE

COPY pyproject.toml /tmp/
RUN python -c "import tomllib; print(*tomllib.load(open('/tmp/pyproject.toml', 'rb'))['project']['dependencies'], sep='\n')" \
      >/tmp/requirements.txt \
 && pip install --no-cache-dir --no-compile --quiet --root-user-action=ignore -r /tmp/requirements.txt && rm /tmp/*

COPY core/kubedag_core /opt/kubedag/kubedag_core
COPY sdk/kubedag /opt/kubedag/kubedag
COPY runner/kubedag_runner /opt/kubedag/kubedag_runner
COPY cli/kubedag_cli /opt/kubedag/kubedag_cli

ENV PYTHONPATH=/opt/kubedag PYTHONUNBUFFERED=1 USER=kubedag
USER 50000:50000
ENTRYPOINT ["python", "-m", "kubedag_cli"]
