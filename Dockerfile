FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /hubbub ./cmd/hubbub

# Shell steps need a shell and its utilities, and tini reaps what they leave behind.
FROM debian:trixie-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates git tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/hubbub hubbub
COPY --from=build /hubbub /usr/local/bin/hubbub
USER 10001:10001
WORKDIR /etc/hubbub
VOLUME /var/lib/hubbub
EXPOSE 8080
ENTRYPOINT ["tini", "--", "hubbub"]
CMD ["serve"]
