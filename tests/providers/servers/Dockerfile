# The servers that provider tests talk to: Debian's PostgreSQL, moto, an SMTP server and stand-ins for web APIs.
ARG BASE=python:3.12-slim
FROM ${BASE}
RUN apt-get update -qq \
 && mkdir -p /etc/postgresql-common && echo "create_main_cluster = false" > /etc/postgresql-common/createcluster.conf \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends postgresql > /dev/null \
 && ln -s /usr/lib/postgresql/*/bin/initdb /usr/lib/postgresql/*/bin/postgres /usr/local/bin/ \
 && useradd --uid 2000 --create-home servers
RUN pip install -q --no-cache-dir --root-user-action=ignore uv \
 && UV_SYSTEM_CERTS=1 uv pip install -q --system --no-cache --compile-bytecode aiosmtpd flask flask-cors "moto[s3,redshift]" trustme
COPY serve.py /
USER 2000
WORKDIR /home/servers
CMD ["python", "-u", "/serve.py"]
