# Settings come from the shell, or from a .env file beside this one. See docs/operating.md.

x-dialboard: &dialboard
  build: .
  init: true
  restart: unless-stopped
  stop_grace_period: 40s
  volumes:
    - home:/data
  environment:
    DATABASE_URL: postgres://dialboard@postgres/dialboard
    PGPASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    REDIS_URL: redis://redis:6379/0
    DIALBOARD_URL: ${DIALBOARD_URL:-}
    DIALBOARD_SECRET_KEY: ${DIALBOARD_SECRET_KEY:-}
    DIALBOARD_PUBLIC_READ: ${DIALBOARD_PUBLIC_READ:-}
    DIALBOARD_EMAIL_URL: ${DIALBOARD_EMAIL_URL:-}
    DIALBOARD_EMAIL_FROM: ${DIALBOARD_EMAIL_FROM:-}
    DIALBOARD_SLACK_WEBHOOK_URL: ${DIALBOARD_SLACK_WEBHOOK_URL:-}
    GITHUB_TOKEN: ${GITHUB_TOKEN:-}
    GITHUB_API_URL: ${GITHUB_API_URL:-}
    LINEAR_API_KEY: ${LINEAR_API_KEY:-}
    LINEAR_API_URL: ${LINEAR_API_URL:-}
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-heartbeat: &heartbeat
  test: [CMD-SHELL, "find /tmp/heartbeat -mmin -5 | grep -q ."]
  interval: 30s
  start_period: 60s

services:
  migrate:
    <<: *dialboard
    command: [dialboard, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *dialboard
    command: [dialboard, serve, --host, 0.0.0.0, --port, "8000"]
    ports:
      - ${DIALBOARD_LISTEN:-127.0.0.1:8000}:8000
    healthcheck:
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8000/healthz', trust_env=False).raise_for_status()"]
      interval: 15s
      timeout: 10s
      start_period: 30s

  worker:
    <<: *dialboard
    command: [dialboard, worker, --heartbeat, /tmp/heartbeat]
    healthcheck: *heartbeat

  beat:
    <<: *dialboard
    command: [dialboard, beat, --heartbeat, /tmp/heartbeat]
    healthcheck: *heartbeat

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: dialboard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for the database}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, which the image keeps closed until it has made the database.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, dialboard]
      interval: 5s
      retries: 20

  # It holds only reminders to look at the database, so it keeps nothing. No port is published.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  home:
  postgres:
