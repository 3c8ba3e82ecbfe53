# The reward server. This image has never been built or run; docs/server.md says how it is meant to be used.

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
