# Real Airflow with its database, as the peer in benchmarks. Build from benchmarks/.
ARG BASE=python:3.12-slim
FROM $BASE
RUN apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql >/dev/null
RUN pip install --no-cache-dir --quiet apache-airflow==3.3.2 apache-airflow-providers-cncf-kubernetes psycopg2-binary 'psycopg[binary]' asyncpg \
 && python -m compileall -q -x '/tests?/|lib2to3|site-packages' "$(python -c 'import sysconfig; print(sysconfig.get_path("stdlib"))')"
COPY --chown=postgres dags /airflow/dags
COPY airflow /peer
RUN python -m compileall -q /airflow/dags && chown -R postgres /airflow
ENV AIRFLOW_HOME=/airflow AIRFLOW__CORE__LOAD_EXAMPLES=False AIRFLOW__USAGE_DATA_COLLECTION__ENABLED=False SCARF_ANALYTICS=false
USER postgres
