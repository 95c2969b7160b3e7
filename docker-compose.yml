# BATCHLAB_DOMAIN=lab.example.edu docker compose up -d
# It needs Compose 2.30 or later. docs/administration.md lists the settings.
name: batchlab

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: { driver: local }

x-batchlab: &batchlab
  <<: *confined
  build: { context: ., dockerfile: deploy/Dockerfile, target: batchlab }
  init: true
  read_only: true
  tmpfs: [/tmp]
  # Workers checkpoint every lab before they end.
  stop_grace_period: 2m
  env_file:
    - { path: .env, required: false }
    # Unlike in .env, a $, a # or a quotation mark here is part of the value.
    - { path: batchlab.env, required: false, format: raw }
  environment:
    BATCHLAB_URL: https://${BATCHLAB_DOMAIN:-localhost}
    BATCHLAB_HOST: 0.0.0.0
    BATCHLAB_PORT: 8000 # as in deploy/Caddyfile
    BATCHLAB_SSH_PORT: ${BATCHLAB_SSH_PORT:-2222}
    BATCHLAB_DATA: /data
    BATCHLAB_CACHE: /cache
    BATCHLAB_PASSWORD_FILE: /secrets/password
    BATCHLAB_ALIVE_FILE: /tmp/alive
    DATABASE_URL: postgresql://batchlab@postgres/batchlab
    REDIS_URL: redis://redis/0
  volumes: [data:/data, cache:/cache, secrets:/secrets:ro]
  networks: [inside, outside]
  depends_on:
    prepare: { condition: service_completed_successfully }

x-worker-health: &worker-health
  test: [CMD-SHELL, "find /tmp/alive -mmin -3 | grep -q ."]
  interval: 30s
  start_period: 30s

services:
  secrets:
    <<: *batchlab
    command: [batchlab, serve, --only, secrets]
    restart: "no"
    volumes: [secrets:/secrets]
    depends_on: {}

  postgres:
    <<: *confined
    image: postgres:17
    user: postgres
    command: [postgres, -c, shared_buffers=256MB, -c, max_wal_size=2GB, -c, max_connections=300]
    environment:
      POSTGRES_USER: batchlab
      POSTGRES_PASSWORD_FILE: /secrets/password
    volumes: [database:/var/lib/postgresql/data, secrets:/secrets:ro]
    networks: [inside]
    stop_grace_period: 1m
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=batchlab]
      interval: 5s
      start_period: 1m

  # It holds nothing that must last, so it has no volume.
  redis:
    <<: *confined
    image: redis:7
    user: redis
    command: [sh, -c, 'exec redis-server --save "" --requirepass "$$(cat /secrets/password)"']
    volumes: [secrets:/secrets:ro]
    networks: [inside]
    depends_on:
      secrets: { condition: service_completed_successfully }
    healthcheck:
      test: [CMD-SHELL, 'REDISCLI_AUTH="$$(cat /secrets/password)" redis-cli ping | grep -q PONG']
      interval: 5s

  # Migrates, and prints the first administrator's link: docker compose logs prepare
  prepare:
    <<: *batchlab
    command: [batchlab, serve, --only, prepare]
    restart: "no"
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  # Builds the students' compiler and Python for this machine. The first time it takes minutes.
  guests:
    <<: *batchlab
    command: [batchlab, prepare]
    restart: "no"
    volumes: [cache:/cache]
    networks: [inside]
    depends_on: {}

  # The proxy sends labs' sockets to `web` and all else to `pages`, so no page holds up a terminal.
  web:
    <<: *batchlab
    command: [batchlab, serve, --only, web]
    deploy: { replicas: "${BATCHLAB_WEBS:-1}" }
    healthcheck: &web-health
      # Unlike urllib, http.client ignores HTTP_PROXY.
      test:
        - CMD
        - python
        - -c
        - |
          from http.client import HTTPConnection
          web = HTTPConnection("127.0.0.1", 8000)
          web.request("GET", "/healthz")
          assert web.getresponse().status == 200
      interval: 15s
      start_period: 30s

  pages:
    <<: *batchlab
    command: [batchlab, serve, --only, pages]
    deploy: { replicas: "${BATCHLAB_PAGES:-1}" }
    cpu_shares: 128
    healthcheck: *web-health

  # Students' own ssh, scp and rsync. It is a web process to which the proxy sends nothing.
  ssh:
    <<: *batchlab
    command: [batchlab, serve, --only, ssh, --ssh-port, "2222"]
    deploy: { replicas: "${BATCHLAB_SSH_GATEWAYS:-1}" }
    ports: ["${BATCHLAB_SSH_PORT:-2222}:2222"]
    healthcheck: *web-health

  worker:
    <<: *batchlab
    command: [batchlab, serve, --only, worker]
    # Start one for each core. More make smaller batches, which cost more.
    deploy: { replicas: "${BATCHLAB_WORKERS:-2}" }
    networks: [inside]
    healthcheck: *worker-health

  runner:
    <<: *batchlab
    command: [batchlab, serve, --only, runner]
    networks: [inside]
    # Students' programs give way to typed commands, and cannot take all of the machine's memory.
    cpu_shares: 256
    mem_limit: ${BATCHLAB_RUNNER_MEMORY:-3g}
    healthcheck: *worker-health
    depends_on:
      prepare: { condition: service_completed_successfully }
      guests: { condition: service_completed_successfully }

  bulk:
    <<: *batchlab
    command: [batchlab, serve, --only, bulk]
    deploy: { replicas: "${BATCHLAB_BULK_WORKERS:-1}" }
    # Niceness has no effect between containers, so this is what puts students first.
    cpu_shares: 64
    healthcheck: *worker-health

  proxy:
    <<: *confined
    build: { context: ., dockerfile: deploy/Dockerfile, target: proxy }
    cap_add: [NET_BIND_SERVICE]
    environment:
      BATCHLAB_DOMAIN: ${BATCHLAB_DOMAIN:-localhost}
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    networks: [outside]
    depends_on:
      web: { condition: service_healthy }
      pages: { condition: service_healthy }
    healthcheck:
      test: [CMD, nc, -z, 127.0.0.1, "443"]
      interval: 15s

networks:
  inside: { internal: true }
  outside: {}

volumes:
  cache: {}
  certificates: {}
  data: {}
  database: {}
  secrets: {}
