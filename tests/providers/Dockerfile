# The example's image with the other providers that the cluster tests run. uv makes it a minute faster than pip.
ARG BASE=localhost/kubedag-providers:dev
FROM ${BASE}
USER root
ENV UV_SYSTEM_CERTS=1 UV_SYSTEM_PYTHON=1 UV_COMPILE_BYTECODE=1 UV_LINK_MODE=copy
# The Azure provider comes without the forty SDKs that Data Factory does not need.
RUN --mount=type=cache,target=/root/.cache \
    pip install -q uv \
 && uv pip install -q --no-deps apache-airflow-providers-microsoft-azure \
 && uv pip install -q azure-identity azure-mgmt-datafactory azure-common msrestazure \
      "apache-airflow-providers-amazon[aiobotocore]" \
      apache-airflow-providers-cncf-kubernetes \
      apache-airflow-providers-github \
      apache-airflow-providers-http \
      apache-airflow-providers-slack \
      apache-airflow-providers-smtp
USER 65532
