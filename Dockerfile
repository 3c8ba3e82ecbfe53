# The reward server of docs/server.md. This image has never been built or run.
#
# Docker's seccomp profile blocks Chromium's sandbox, so make chromium.json from that profile by also allowing clone,
# setns and unshare. User 1000 must be able to write to the run folder.
#
#   docker build -t limner .
#   docker run --shm-size 2g --stop-timeout 300 -p 8077:8077 -e LIMNER_TOKEN \
#       --security-opt seccomp=chromium.json \
#       -v "$PWD/runs:/runs" -v limner-models:/home/limner/.cache limner --run /runs/eyes

FROM python:3.11-slim-bookworm AS build
# Building the wheel fetches p5 and p5.brush, and compiles the fast engine.
RUN apt-get update \
    && apt-get install -y --no-install-recommends nodejs npm \
    && rm -rf /var/lib/apt/lists/*
RUN python -m venv /opt/limner
COPY . /src
# Ray on the nodes must match in both its own version and Python's: --build-arg ALSO=ray==2.55.0
ARG ALSO=""
RUN /opt/limner/bin/pip install --no-cache-dir /src $ALSO

FROM python:3.11-slim-bookworm
# Chromium's sandbox needs user namespaces, or else the setuid helper in chromium-sandbox.
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell chromium-sandbox tini \
    && rm -rf /var/lib/apt/lists/*
# As root, Chromium would run without its sandbox.
RUN useradd --create-home --uid 1000 limner \
    && install -d -o limner -g limner /runs /home/limner/.cache
COPY --from=build /opt/limner /opt/limner
ENV PATH=/opt/limner/bin:$PATH
USER limner
WORKDIR /home/limner
EXPOSE 8077
HEALTHCHECK --start-period=10m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8077/health')"]
# tini reaps the processes that a killed browser leaves, and passes SIGTERM on. The server needs LIMNER_TOKEN.
ENTRYPOINT ["tini", "--", "limner", "serve", "--host", "0.0.0.0"]
