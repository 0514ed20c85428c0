ARG GO_IMAGE=golang:1.26
FROM $GO_IMAGE AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /armguard .

FROM scratch
COPY --from=build /armguard /armguard
USER 65532:65532
ENTRYPOINT ["/armguard"]
