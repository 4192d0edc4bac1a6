# Fanline with MySQL and Redis, on http://127.0.0.1:8080. Only Fanline's port is
# published. Set MYSQL_PASSWORD before the first start to choose the password.
services:
  fanline:
    build: .
    ports:
      - 127.0.0.1:8080:8080
    environment:
      FANLINE_DATABASE_URL: mysql://fanline@mysql:3306/fanline
      FANLINE_DATABASE_PASSWORD: ${MYSQL_PASSWORD:-fanline}
      FANLINE_REDIS_URL: redis://redis:6379
      FANLINE_LISTEN: ":8080"
      FANLINE_MEDIA_STORE: ${FANLINE_MEDIA_STORE:-file:/data/media}
      # In your shell or in .env, this names a file on the host. The container finds it at the mount below.
      FANLINE_BANNED_TERMS: ${FANLINE_BANNED_TERMS:+/etc/fanline/banned-terms.txt}
      # These come from your shell or from .env. One that is set in neither stays unset.
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      FANLINE_ACTIVE_WINDOW:
      FANLINE_BACKEND_ONLY:
      FANLINE_CACHE_MEMORY:
      FANLINE_CACHE_MAX_AGE:
      FANLINE_CELEBRITY_FOLLOWERS:
      FANLINE_CLIENT_TIMEOUT:
      FANLINE_CORS_ORIGINS:
      FANLINE_DATABASE_CONNECTIONS:
      FANLINE_EVENT_RETENTION:
      FANLINE_FEED_MODE:
      FANLINE_HANDLE_HOLD:
      FANLINE_FEATURES:
      FANLINE_HEARTBEAT:
      FANLINE_INBOX_SIZE:
      FANLINE_INBOX_TTL:
      FANLINE_JWKS_URL:
      FANLINE_JWT_AUDIENCE:
      FANLINE_JWT_AUDIENCE_CLAIM:
      FANLINE_JWT_EXTRA_AUDIENCES:
      FANLINE_JWT_ISSUER:
      FANLINE_JWT_SECRET:
      FANLINE_LOG_FORMAT:
      FANLINE_LOG_LEVEL:
      FANLINE_MAX_CONTENT:
      FANLINE_MAX_FOLLOWS:
      FANLINE_METRICS_LISTEN:
      FANLINE_OPERATION_TIMEOUT:
      FANLINE_PASSWORD_AUTH:
      FANLINE_PUBLIC_EXTERNAL_IDS:
      FANLINE_PUBLIC_READS:
      FANLINE_PUBLIC_URL:
      FANLINE_RANK_FAVORITE_AUTHOR:
      FANLINE_RANK_HIDDEN:
      FANLINE_RANK_LIKED_BY_FOLLOWING:
      FANLINE_RANK_LIKES:
      FANLINE_RANK_MUTUAL_FOLLOW:
      FANLINE_RANK_RECENCY:
      FANLINE_RANK_REPEAT:
      FANLINE_RANK_STRANGER:
      FANLINE_RATE_LIMITS:
      FANLINE_REACTIONS:
      FANLINE_RESERVED_HANDLES:
      FANLINE_SERVICE_TOKEN:
      FANLINE_SHUTDOWN_DELAY:
      FANLINE_TRUSTED_PROXIES:
      FANLINE_WEBHOOK_EVENTS:
      FANLINE_WEBHOOK_SECRET:
      FANLINE_WEBHOOK_TIMEOUT:
      FANLINE_WEBHOOK_URL:
      FANLINE_WORKERS:
      OTEL_EXPORTER_OTLP_ENDPOINT:
      OTEL_EXPORTER_OTLP_HEADERS:
      OTEL_EXPORTER_OTLP_PROTOCOL:
      OTEL_TRACES_SAMPLER:
      OTEL_TRACES_SAMPLER_ARG:
    volumes:
      - uploads:/data
      # A mount cannot be optional, so without the variable this file stands in, and is never read.
      - type: bind
        source: ${FANLINE_BANNED_TERMS:-./compose.yaml}
        target: /etc/fanline/banned-terms.txt
        read_only: true
        bind:
          create_host_path: false
    depends_on:
      mysql:
        condition: service_healthy
      redis:
        condition: service_started
    # Add FANLINE_SHUTDOWN_DELAY to this, if you set one.
    stop_grace_period: 20s
    restart: unless-stopped

  mysql:
    image: mysql:8.4
    environment:
      MYSQL_DATABASE: fanline
      MYSQL_USER: fanline
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:-fanline}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes:
      - mysql:/var/lib/mysql
    healthcheck:
      # Over TCP, which the server that initialises the volume does not listen on.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1]
      interval: 2s
      retries: 60
    restart: unless-stopped

  redis:
    image: redis:7
    # Redis holds only copies, so it needs no disk and may evict.
    command: [redis-server, --save, "", --maxmemory, 512mb, --maxmemory-policy, allkeys-lru]
    restart: unless-stopped

volumes:
  mysql:
  uploads:
