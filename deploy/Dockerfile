# From the top of the checkout: docker build -f deploy/Dockerfile -t sqlgate:local .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X sqlgate/internal/cli.release=$VERSION" -o /image/usr/bin/sqlgate ./cmd/sqlgate
RUN mkdir -m 1777 /image/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /image /
USER 65532:65532
ENV SQLGATE_CONFIG=/etc/sqlgate SQLGATE_STANDALONE_BINDS=0.0.0.0 SQLGATE_MCP_AUDIT_PATH=stdout
EXPOSE 8080
ENTRYPOINT ["/usr/bin/sqlgate"]
CMD ["serve"]
