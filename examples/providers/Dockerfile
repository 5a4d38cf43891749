# The runner image with this project's providers and packages. pip finds Airflow already "installed", and leaves it out.
ARG BASE=localhost/kubedag-runner:dev
FROM $BASE
USER root
COPY requirements.txt .
RUN pip install --no-cache-dir --quiet --root-user-action=ignore -r requirements.txt
USER 50000:50000
