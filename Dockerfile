FROM node:22-alpine AS playground
WORKDIR /playground
COPY internal/httpapi/playground/package.json internal/httpapi/playground/package-lock.json ./
RUN npm ci --ignore-scripts && npm run embed

FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
COPY --from=playground /playground/static/lib internal/httpapi/playground/static/lib
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /fanline .

FROM alpine:3.22
RUN adduser -D -H -u 10001 fanline && mkdir /data && chown fanline /data
COPY --from=build /fanline /usr/local/bin/fanline
USER 10001
# The default SQLite file lives here, with the folder of uploads beside it.
WORKDIR /data
VOLUME /data
ENV FANLINE_LISTEN=:8080
EXPOSE 8080
# A node does not listen while it migrates or waits for another that does. The first success ends the start period.
HEALTHCHECK --start-period=1h CMD ["wget", "-qO-", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["fanline"]
CMD ["serve"]
