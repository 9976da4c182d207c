# syntax=docker/dockerfile:1.7

# The tide table service: a Go server, its web front end, and the harmonic data that it predicts from.
# Build the release image with: docker build --target release -t tides .
ARG GO_VERSION=1.22.4
ARG ALPINE_VERSION=3.20

FROM --platform=$BUILDPLATFORM node:20.14-alpine${ALPINE_VERSION} AS web
WORKDIR /web
ENV CI=true \
    NPM_CONFIG_FUND=false \
    NPM_CONFIG_UPDATE_NOTIFIER=false
COPY web/package.json web/package-lock.json ./
RUN --mount=type=cache,target=/root/.npm npm ci
COPY web/ ./
RUN npm run lint && npm run build -- --base=/static/ \
 && find dist -name '*.map' -delete \
 && find dist -type f -size +1k -exec gzip -9 -k {} +

FROM alpine:${ALPINE_VERSION} AS data
ARG HARMONICS_RELEASE=2031.1
RUN apk add --no-cache sqlite zstd
WORKDIR /data
ADD --checksum=sha256:7d3c1f09b6a4e85217c90fd3b8a6e4410c5d92f7ab31e8064dd57c2a9f10b3e6 \
    https://downloads.example.org/harmonics/${HARMONICS_RELEASE}/stations.csv.zst .
COPY schema/stations.sql .
# Stations with less than a year of readings predict badly, so they are left out.
RUN <<EOF
set -eu
zstd --decompress --rm stations.csv.zst
sqlite3 stations.db < stations.sql
sqlite3 stations.db ".import --csv --skip 1 stations.csv station"
sqlite3 stations.db "DELETE FROM station WHERE days_observed < 365; VACUUM;"
rm stations.csv stations.sql
EOF

FROM --platform=$BUILDPLATFORM golang:${GO_VERSION}-alpine${ALPINE_VERSION} AS source
WORKDIR /src
ENV CGO_ENABLED=0 GOFLAGS=-mod=readonly
COPY go.mod go.sum ./
RUN --mount=type=cache,target=/go/pkg/mod \
    --mount=type=secret,id=netrc,target=/root/.netrc \
    go mod download && go mod verify
COPY cmd/ cmd/
COPY internal/ internal/

FROM source AS test
COPY testdata/ testdata/
COPY --from=data /data/stations.db testdata/stations.db
RUN --mount=type=cache,target=/go/pkg/mod \
    go vet ./... \
 && go test -count=1 -timeout=4m -coverprofile=/tmp/cover.out ./... \
 && go tool cover -func=/tmp/cover.out | tail -n 1

FROM source AS build
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=0.0.0-dev
COPY --from=web /web/dist internal/site/static
RUN --mount=type=cache,target=/go/pkg/mod \
    --mount=type=cache,target=/root/.cache/go-build \
    GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/ ./cmd/tides ./cmd/tides-admin

# For work on a laptop: mount the source at /src, and the server restarts on each save.
FROM source AS develop
RUN apk add --no-cache entr git make
COPY --from=data /data/stations.db /var/lib/tides/stations.db
ENV TIDES_LOG_LEVEL=debug TIDES_CACHE_MINUTES=0
EXPOSE 8040 2345
CMD find . -name '*.go' | entr -nr go run ./cmd/tides serve

FROM alpine:${ALPINE_VERSION} AS release
ARG VERSION=0.0.0-dev
LABEL org.opencontainers.image.title="Tide tables" \
      org.opencontainers.image.description="Predicts high and low water for 412 stations" \
      org.opencontainers.image.version=$VERSION \
      org.opencontainers.image.licenses=Apache-2.0

RUN apk add --no-cache \
        ca-certificates \
        tini \
        tzdata \
 && addgroup -S -g 2040 tides \
 && adduser -S -u 2040 -G tides -h /var/lib/tides tides \
 && install -d -o tides -g tides -m 0750 /var/cache/tides

COPY --chmod=0644 <<'CONFIG' /etc/tides/config.toml
[server]
listen = ":8040"
read_timeout = "5s"
trusted_proxies = ["10.0.0.0/8"]

[prediction]
datum = "LAT"
step_minutes = 6
longest_range_days = 400

[cache]
directory = "/var/cache/tides"
megabytes = 256
CONFIG

COPY --from=data --chown=tides:tides /data/stations.db /var/lib/tides/
COPY --from=build /out/tides /out/tides-admin /usr/local/bin/
COPY LICENSE NOTICE /usr/share/doc/tides/

ENV TIDES_HOME=/var/lib/tides
ENV TIDES_DATABASE=$TIDES_HOME/stations.db \
    TIDES_LOG_LEVEL=info \
    TIDES_CACHE_MINUTES=90 \
    GOMEMLIMIT=384MiB \
    TZ=UTC

USER tides
WORKDIR $TIDES_HOME
VOLUME /var/cache/tides
# The site, the metrics, and the feed that the harbour gauges send to.
EXPOSE 8040 9040 5140/udp
STOPSIGNAL SIGINT
HEALTHCHECK --interval=20s --timeout=4s --start-period=15s --retries=4 \
    CMD wget -q -O /dev/null http://127.0.0.1:8040/ready || exit 1
ENTRYPOINT ["/sbin/tini", "--", "tides"]
CMD ["serve", "--config", "/etc/tides/config.toml"]

# The nightly job that prints next year's almanac. It needs fonts that the server does not.
FROM release AS almanac
USER 0
RUN apk add --no-cache font-dejavu ghostscript \
 && install -d -o tides -g tides /srv/almanac
COPY --chown=tides:tides templates/almanac/ /usr/share/tides/almanac/
USER 2040:2040
ENV ALMANAC_PAPER=A5 ALMANAC_TITLE="High and Low Water"
VOLUME /srv/almanac
HEALTHCHECK NONE
ENTRYPOINT ["/sbin/tini", "--", "tides-admin"]
CMD ["almanac", "--years", "1", "--output", "/srv/almanac"]

# Bare programs for the gauges, which run no containers. Export them with --output type=local,dest=dist.
FROM scratch AS programs
COPY --from=build /out/tides /bin/tides
COPY --from=build /out/tides-admin /bin/tides-admin
COPY --from=data /data/stations.db /share/tides/stations.db
COPY --chmod=0644 deploy/tides.service /lib/systemd/system/
