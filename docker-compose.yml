# One machine in production. Put GISTRANK_WRITE_KEY in `.env`, then: docker compose up -d --scale worker=2
name: gistrank

x-service: &service
  restart: unless-stopped
  logging:
    driver: local # rotates, so that logs cannot fill the disk

x-environment: &environment
  GISTRANK_STORE: http://opensearch:9200/${GISTRANK_INDEX:-portal}
  GISTRANK_BROKER: redis://redis:6379/0
  GISTRANK_MODEL: ${GISTRANK_MODEL:-}
  GISTRANK_SHARDS: ${GISTRANK_SHARDS:-}

x-gistrank: &gistrank
  <<: *service
  build: .
  init: true
  volumes:
    - models:/models
  depends_on:
    opensearch:
      condition: service_healthy
    redis:
      condition: service_healthy

services:
  opensearch:
    <<: *service
    image: opensearchproject/opensearch:3.5.0
    environment:
      discovery.type: single-node
      # No TLS and no users: only these services and this machine's loopback can reach it.
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
      OPENSEARCH_JAVA_OPTS: -Xms${OPENSEARCH_HEAP:-2g} -Xmx${OPENSEARCH_HEAP:-2g}
    ulimits:
      nofile: 65536
    ports:
      - 127.0.0.1:9200:9200
    volumes:
      - opensearch:/usr/share/opensearch/data
    stop_grace_period: 1m
    healthcheck:
      test: [CMD, curl, -fsS, "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]
      interval: 10s
      timeout: 10s
      start_period: 3m

  redis:
    <<: *service
    image: redis:8
    # Every write is on disk before it is acknowledged, and nothing is ever evicted.
    command: >-
      redis-server --appendonly yes --appendfsync always
      --maxmemory ${REDIS_MEMORY:-2gb} --maxmemory-policy noeviction
    ports:
      - 127.0.0.1:6379:6379
    volumes:
      - redis:/data
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 10s
      timeout: 5s
      start_period: 1m

  worker:
    <<: *gistrank
    command: [gistrank, worker]
    environment:
      <<: *environment
      GISTRANK_PROCESSES: ${GISTRANK_PROCESSES:-}
    stop_grace_period: 2m # to finish the batches in hand; what is cut off is done again
    healthcheck:
      test: [CMD, gistrank, worker, --check]
      interval: 30s
      timeout: 20s
      start_period: 3m

  api:
    <<: *gistrank
    command: [gistrank, serve, --host, 0.0.0.0, --queue]
    environment:
      <<: *environment
      GISTRANK_WRITE_KEY: ${GISTRANK_WRITE_KEY:?put a long random key in .env}
      GISTRANK_READ_KEY: ${GISTRANK_READ_KEY:-}
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      timeout: 10s
      start_period: 3m

volumes:
  opensearch:
  redis:
  models:
