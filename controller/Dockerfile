# Build from the repository's root: docker build -f controller/Dockerfile .
ARG BASE=python:3.12-slim
FROM $BASE

COPY pyproject.toml /tmp/
RUN python -c "import tomllib; print(*tomllib.load(open('/tmp/pyproject.toml', 'rb'))['dependency-groups']['controller'], sep='\n')" \
      >/tmp/requirements.txt \
 && pip install --no-cache-dir --quiet --root-user-action=ignore -r /tmp/requirements.txt && rm /tmp/*

COPY core/kubedag_core /opt/kubedag/kubedag_core
COPY controller/kubedag_controller /opt/kubedag/kubedag_controller
RUN python -m compileall -q /opt/kubedag

ENV PYTHONPATH=/opt/kubedag PYTHONUNBUFFERED=1 USER=kubedag
USER 50000:50000
CMD ["python", "-m", "kubedag_controller"]
