# From source, in the repository's root:
#   docker build -f docker/Dockerfile -t skewlab .
# From a Linux binary named skewlab in FOLDER:
#   docker build -f docker/Dockerfile -t skewlab --target prebuilt FOLDER
ARG BUILD_IMAGE=rust:1.95-slim-bookworm
ARG BASE_IMAGE=debian:bookworm-slim

FROM ${BASE_IMAGE} AS base
USER 1000:1000
WORKDIR /study
ENTRYPOINT ["skewlab"]
CMD ["--help"]

# A builder without BuildKit runs every stage up to its target. So this one comes before the build,
# and must pass in a checkout too, which has no binary: of two patterns, only one need match.
FROM base AS prebuilt
COPY skewla[b] LICENS[E] /usr/local/bin/

FROM ${BUILD_IMAGE} AS build
WORKDIR /source
COPY . .
RUN cargo build --release --locked --bin skewlab

FROM base
COPY --from=build /source/target/release/skewlab /usr/local/bin/
