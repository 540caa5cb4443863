# A public site with HTTPS. Its three settings go in .env: see docs/deployment.md.
name: laconic

x-service: &service
  restart: unless-stopped
  logging: {driver: local} # rotates, so logs cannot fill the disk

x-laconic: &laconic
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  volumes: [data:/data]
  environment:
    LACONIC_DOMAIN: ${LACONIC_DOMAIN:?give the host name of the site in .env}
    LACONIC_SECRET_KEY: ${LACONIC_SECRET_KEY:?put the output of openssl rand -hex 32 in .env}
    LACONIC_DATA_DIR: /data # whatever .env says, since only this folder outlives the container
    DATABASE_URL: postgresql://laconic:${POSTGRES_PASSWORD:?put the output of openssl rand -hex 32 in .env}@postgres:5432/laconic
    REDIS_URL: redis://redis:6379/0
  env_file: [{path: .env, required: false}] # for the optional settings
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

services:
  proxy:
    <<: *service
    image: caddy:2.11
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    ports: ["80:80", "443:443"]
    configs: [{source: Caddyfile, target: /etc/caddy/Caddyfile}]
    volumes: [certificates:/data]
    depends_on:
      game: {condition: service_healthy}
      web: {condition: service_healthy}
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]

  # The same server as web, but sent only the game's requests, so that no page or export shares its processes.
  game: &server
    <<: *laconic
    command: [gunicorn, -c, "python:laconic.gunicorn", --bind, "0.0.0.0:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health/')"]
      interval: 10s
      start_period: 1m

  web:
    <<: *server
    cpu_shares: 256 # of the usual 1024: participants come first

  worker:
    <<: *laconic
    command: [laconic, worker]
    cpu_shares: 64
    stop_grace_period: 2m # to finish its batch
    healthcheck:
      test: [CMD, laconic, health]
      interval: 1m
      timeout: 1m

  migrate:
    <<: *laconic
    command: [laconic, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    <<: *service
    image: postgres:17
    # By default an error's log line quotes the statement and the row, with tokens and platform ids.
    command: [postgres, -c, log_min_error_statement=panic, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: laconic
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?put the output of openssl rand -hex 32 in .env}
    volumes: [postgres:/var/lib/postgresql/data]
    shm_size: 256m
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -p, "5432", -U, laconic]
      interval: 5s
      start_period: 1m

  redis:
    <<: *service
    image: redis:7
    command: [redis-server, --save, ""] # it only wakes workers, so it has nothing to keep
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]

configs:
  Caddyfile:
    content: |
      {
        admin off
        log {
          # An error's line would hold the visitor's address, and a URL with a token or a platform id.
          format filter {
            request delete
          }
        }
      }

      (patiently) {
        # Holds requests while a server restarts.
        lb_try_duration 10s
        # A slow sender then waits here, not in the server.
        request_buffers 2MiB
        transport http {
          keepalive_idle_conns_per_host 500
        }
      }

      ${LACONIC_DOMAIN} {
        encode zstd gzip
        reverse_proxy /play/* game:8000 {
          import patiently
        }
        reverse_proxy web:8000 {
          import patiently
        }
      }

volumes:
  data:
  postgres:
  certificates:
