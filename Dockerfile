# The default target is a ready sandbox. `--target gateway` is the gateway alone, for an existing Xvfb.
ARG BASE=debian:bookworm-slim

FROM ${BASE} AS build
WORKDIR /src
COPY scripts/deps.sh scripts/substitute.sh scripts/packages.txt scripts/
RUN scripts/deps.sh install build video deb
COPY . .
# The optional secret is a certificate authority, for a network that has its own.
RUN --mount=type=secret,id=npm-ca \
    if [ -s /run/secrets/npm-ca ]; then export NODE_EXTRA_CA_CERTS=/run/secrets/npm-ca; fi \
    && make deb

FROM ${BASE} AS gateway
COPY --from=build /src/build/porthole_*.deb /tmp/
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates /tmp/porthole_*.deb \
    && rm -rf /tmp/porthole_*.deb /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home porthole \
    && install -d -m 1777 /tmp/.X11-unix
USER 1000
WORKDIR /home/porthole
ENV HOME=/home/porthole LANG=C.UTF-8 DISPLAY=:0 PORTHOLE_LISTEN=0.0.0.0:6080
EXPOSE 6080
HEALTHCHECK --interval=10s --timeout=5s --start-period=10s CMD ["porthole", "health"]
# It reaps orphans and ends on SIGTERM, so it needs no init before it.
ENTRYPOINT ["porthole"]
CMD ["serve"]

FROM gateway AS sandbox
USER root
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        xvfb fluxbox chromium xterm xdg-utils \
        fonts-dejavu-core fonts-liberation fonts-noto-color-emoji fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/*
COPY packaging/chromium-flags /etc/chromium.d/porthole
USER 1000
ENV PORTHOLE_DISPLAY=:0 PORTHOLE_SIZE=1280x800
CMD ["desktop", "--", "chromium", "about:blank"]
