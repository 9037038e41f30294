# Put POSTGRES_PASSWORD and REDIS_PASSWORD in .env first: see docs/operating/deployment.md.

x-linkwright: &linkwright
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Every setting in .env reaches Linkwright, except those below, which name this file's services and volume.
  env_file: .env
  environment:
    LINKWRIGHT_HOME: /data
    DATABASE_URL: postgres://linkwright@postgres:5432/linkwright
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put POSTGRES_PASSWORD in .env. See docs/operating/deployment.md.}
    CELERY_BROKER_URL: redis://:${REDIS_PASSWORD:?Put REDIS_PASSWORD in .env. See docs/operating/deployment.md.}@redis:6379/0
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  web:
    <<: *linkwright
    command: [linkwright, serve, --host, 0.0.0.0, --port, "8000", --workers, "0"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health')"]
      interval: 15s
      timeout: 10s
      start_period: 60s

  worker:
    <<: *linkwright
    command: [linkwright, worker]
    healthcheck:
      test: [CMD, linkwright, worker, --check]
      interval: 60s
      timeout: 30s
      start_period: 60s

  postgres:
    image: postgres:17-alpine
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: linkwright
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, linkwright]
      interval: 5s

  # Its messages only wake workers, so it keeps nothing on disk.
  redis:
    image: redis:7.2-alpine
    user: redis
    restart: unless-stopped
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD-SHELL, "redis-cli ping | grep -q PONG"]
      interval: 5s

volumes:
  data:
  postgres:
