# A git server for the DAGFolder tests: git daemon, OpenSSH, and git http-backend behind TLS and a password.
ARG BASE=python:3.12-slim
FROM ${BASE}
RUN apt-get update -qq \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends git openssh-server openssl >/dev/null \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 2000 --create-home --password '*' git
COPY serve.py /
USER 2000
WORKDIR /home/git
CMD ["python", "-u", "/serve.py"]
