# The example's image with the other providers that the cluster tests run. uv, because pip takes a minute longer.
FROM localhost/kubedag-providers:dev
USER root
COPY requirements.txt .
RUN --mount=type=cache,target=/cache \
    export UV_CACHE_DIR=/cache UV_LINK_MODE=copy UV_SYSTEM_CERTS=1 \
 && pip install -q --no-cache-dir --root-user-action=ignore uv \
 && uv pip install -q --system --no-deps apache-airflow-providers-microsoft-azure \
 && uv pip install -q --system --compile-bytecode -r requirements.txt
USER 50000:50000
