# The service, Postgres and Redis. Only the service's port is published, and only on this machine.
# Settings come from your environment or from a .env file; docs/configuration.md lists them.
name: timemachine

services:
  timemachine:
    build: .
    ports:
      - 127.0.0.1:${TIMEMACHINE_PORT:-8080}:8080
    environment:
      DATABASE_URL: postgres://timemachine@postgres/timemachine
      PGPASSWORD: ${POSTGRES_PASSWORD:-timemachine}
      REDIS_URL: redis://redis
      TIMEMACHINE_LISTEN: 0.0.0.0:8080
      # Safe only while the port above stays on 127.0.0.1. Keys or JWTs close the service.
      TIMEMACHINE_ALLOW_OPEN: ${TIMEMACHINE_ALLOW_OPEN:-true}
      # A name with no value takes yours, and stays unset if you have none.
      RUST_LOG:
      TIMEMACHINE_DATABASE_CONNECTIONS:
      TIMEMACHINE_LOG_FORMAT:
      TIMEMACHINE_HISTORY_DAYS:
      TIMEMACHINE_DELIVERY_DAYS:
      TIMEMACHINE_HEARTBEAT_SECONDS:
      TIMEMACHINE_MAX_REQUESTS:
      TIMEMACHINE_MAX_CONNECTIONS:
      TIMEMACHINE_CLIENT_TIMEOUT_SECONDS:
      TIMEMACHINE_KEY_PREFIX:
      TIMEMACHINE_CONTEXT_TTL_SECONDS:
      TIMEMACHINE_OFFSET_TTL_SECONDS:
      TIMEMACHINE_TIMELINE_TTL_SECONDS:
      TIMEMACHINE_EMPTY_TTL_SECONDS:
      TIMEMACHINE_SERVE_UNVERIFIED:
      TIMEMACHINE_WEBHOOK_HOSTS: ${TIMEMACHINE_WEBHOOK_HOSTS-host.docker.internal}
      TIMEMACHINE_WEBHOOK_PROXY:
      TIMEMACHINE_CA_FILE:
      TIMEMACHINE_DATABASE_DIRECT_URL:
      TIMEMACHINE_DATABASE_SCHEMA:
      TIMEMACHINE_REDIS_SENTINELS:
      TIMEMACHINE_MAX_STREAMS:
      TIMEMACHINE_MAX_STREAMS_PER_CALLER:
      TIMEMACHINE_JWT_AUDIENCE_CLAIM:
      TIMEMACHINE_JWT_USER_CLAIM:
      TIMEMACHINE_JWT_RIGHTS_CLAIM:
      TIMEMACHINE_JWT_RIGHTS_PREFIX:
      # The names by which other containers reach it. Any other could be a web page's own, pointed here.
      TIMEMACHINE_ALLOWED_HOSTS: ${TIMEMACHINE_ALLOWED_HOSTS-timemachine,host.docker.internal}
      TIMEMACHINE_API_KEYS:
      TIMEMACHINE_JWT_SECRET:
      TIMEMACHINE_JWKS_URL:
      TIMEMACHINE_JWT_ISSUER:
      TIMEMACHINE_JWT_AUDIENCE:
      TIMEMACHINE_TRAVEL_USERS:
      TIMEMACHINE_WRITES_PER_MINUTE:
      TIMEMACHINE_READS_PER_MINUTE:
      TIMEMACHINE_CORS_ORIGINS:
    # How webhooks reach an app that runs on this machine, outside Docker.
    extra_hosts:
      - host.docker.internal:host-gateway
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
    read_only: true
    restart: unless-stopped

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: timemachine
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-timemachine}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP: during its first start, the image runs a server on the Unix socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, timemachine]
      interval: 2s
      retries: 30
    restart: unless-stopped

  redis:
    image: redis:7-alpine
    # It saves nothing and may evict anything, since Postgres holds everything.
    command: [redis-server, --save, "", --maxmemory, 256mb, --maxmemory-policy, allkeys-lru]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
