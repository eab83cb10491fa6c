# The default target runs scan-bench; the target "compare" runs it against its peers.
# See docs/containers.md, also for how to let a container use io_uring.

FROM debian:bookworm-slim AS build
WORKDIR /src
COPY scripts/common.sh scripts/
RUN bash -ec 'source scripts/common.sh; install_packages "${build_packages[@]}"'
COPY CMakeLists.txt ./
COPY cmake cmake
COPY include include
COPY src src
COPY bench bench
RUN cmake -S . -B build -G Ninja -DRINGSCAN_BUILD_TESTS=OFF \
    && cmake --build build \
    && cmake --install build --strip --prefix /opt/ringscan

FROM debian:bookworm-slim AS base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends liburing2 libzstd1 liblz4-1 libxxhash0 \
        zlib1g $([ "$(uname -m)" != x86_64 ] || echo libisal2) \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home ringscan \
    && mkdir /data
COPY --from=build /opt/ringscan/bin/scan-bench /usr/local/bin/

FROM base AS scan-bench
COPY container/entrypoint /usr/local/bin/
USER 10001
WORKDIR /data
ENTRYPOINT ["entrypoint"]
