# Fanline with MySQL and Redis, on http://127.0.0.1:8080. Only Fanline's port is
# published. Set MYSQL_PASSWORD before the first start to choose the password.
services:
  fanline:
    build: .
    ports:
      - 127.0.0.1:8080:8080
    environment:
      FANLINE_DATABASE_URL: mysql://fanline:${MYSQL_PASSWORD:-fanline}@mysql:3306/fanline
      FANLINE_REDIS_URL: redis://redis:6379
    depends_on:
      mysql:
        condition: service_healthy
      redis:
        condition: service_started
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
