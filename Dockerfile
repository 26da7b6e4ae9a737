# The service's image. Both stages are on the same Debian, so that they have the same glibc.
FROM docker.io/library/rust:1.95-trixie AS build
WORKDIR /build

# The dependencies get a layer of their own, which lasts until the manifest changes.
COPY Cargo.toml Cargo.lock ./
COPY patches patches
RUN mkdir src && touch src/lib.rs && cargo build --release --locked

COPY . .
RUN touch src/lib.rs && cargo build --release --locked

# glibc and CA certificates, with no shell. Zone data, migrations and pages are in the binary.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /build/target/release/timemachine /usr/local/bin/timemachine
USER 65532:65532
ENV TIMEMACHINE_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=4s --start-period=20s CMD ["/usr/local/bin/timemachine", "health"]
ENTRYPOINT ["/usr/local/bin/timemachine"]
CMD ["serve"]
