# The stack on one machine. deploy/stack runs it, and supplies the secrets and the STACK_ variables.

x-confined: &confined
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: {nofile: "${STACK_OPEN_FILES}"}
  # The name of a container that is down must fail at once, rather than be looked up outside.
  dns: [127.0.0.1]
  dns_search: ["."]
  logging: {driver: json-file, options: {max-size: 20m, max-file: "5"}}

x-checked: &checked
  interval: 30s
  timeout: 20s
  retries: 3
  start_period: 120s

x-calling: &calling
  TABLESTREAM_ADDRESS: proxy:8081

# No signing key, and neither the log's password nor its network: the workers and the gateway.
x-keyless: &keyless
  <<: *confined
  image: ${STACK_IMAGE:?start the stack with make up}
  env_file: ["${STACK_STATE}/settings.env"]
  labels: {tablestream.revision: "${STACK_KEYLESS_REVISION}"}
  networks: [services]
  stop_grace_period: 30s
  deploy: {replicas: 2}

x-worker: &worker
  <<: *keyless
  environment:
    <<: *calling
    TABLESTREAM_BROKER_URL: &broker-url redis://:${STACK_BROKER_PASSWORD:?start the stack with make up}@broker:6379
  healthcheck: {<<: *checked, test: [CMD, python, -IS, /opt/tablestream/health.py, broker]}

x-service: &service
  <<: *keyless
  labels: {tablestream.revision: "${STACK_SERVICE_REVISION}"}
  networks: [services, log]
  environment: &keyed
    <<: *calling
    TABLESTREAM_BROKER_URL: *broker-url
    TABLESTREAM_ENTRANCE_URL: http://proxy:8082/healthz
    TABLESTREAM_REDIS_URL: redis://:${STACK_LOG_PASSWORD:?start the stack with make up}@log:6379
    TABLESTREAM_SIGNING_KEY: ${STACK_SIGNING_KEY:?start the stack with make up}
    TABLESTREAM_PREVIOUS_SIGNING_KEYS: ${STACK_PREVIOUS_SIGNING_KEYS}

# Those who use the archive. compose.folder.yml or compose.bucket.yml says whether they can reach outside.
x-archiving: &archiving
  <<: *service
  dns: []
  volumes: ["${STACK_ARCHIVE_VOLUME:-archive}:/archive:z"]
  environment: {<<: *keyed, TABLESTREAM_ARCHIVE_URL: "file:///archive"}

services:
  proxy:
    <<: *confined
    image: ${STACK_NGINX_IMAGE}
    user: "10002:10002"
    entrypoint: [sh, /stack/proxy.sh]
    # Each service has a port of its own, so that a call to an address that has changed hands is refused, and tried again.
    # An engine's second port is for WebSockets.
    command: [matchmaking:50051, scoring:50052, elgrande:50053:8053, lotr:50054:8054, gateway:8080]
    stop_signal: SIGTERM
    # Some engines give no answer for a stopped service's name, and by default each look-up would then take 10 seconds.
    dns_opt: ["timeout:1", "attempts:3"]
    ports: ["${STACK_HOST}:${STACK_PORT}:8443"]
    volumes: ["${STACK_STATE}/proxy:/stack:ro,z"]
    networks: [public, services]
    healthcheck: {<<: *checked, test: [CMD, sh, /stack/proxy.sh, check]}

  matchmaking:
    <<: *service
    command: serve matchmaking --host 0.0.0.0 --port 50051
    healthcheck: {<<: *checked, test: [CMD, python, -IS, /opt/tablestream/health.py, grpc, "50051"]}

  scoring:
    <<: *service
    command: serve scoring --host 0.0.0.0 --port 50052
    healthcheck: {<<: *checked, test: [CMD, python, -IS, /opt/tablestream/health.py, grpc, "50052"]}

  elgrande:
    <<: *archiving
    command: serve engine --title elgrande --host 0.0.0.0 --port 50053 --http-port 8053
    healthcheck: {<<: *checked, test: [CMD, python, -IS, /opt/tablestream/health.py, grpc, "50053"]}

  lotr:
    <<: *archiving
    command: serve engine --title lotr --host 0.0.0.0 --port 50054 --http-port 8054
    healthcheck: {<<: *checked, test: [CMD, python, -IS, /opt/tablestream/health.py, grpc, "50054"]}

  gateway:
    <<: *keyless
    command: serve gateway --host 0.0.0.0 --port 8080
    environment: {<<: *calling, TABLESTREAM_GATEWAY_METRICS_PORT: "9464"}
    healthcheck: {<<: *checked, test: [CMD, python, -IS, /opt/tablestream/health.py, http, "8080"]}

  bots:
    <<: *worker
    command: worker --queue bots --concurrency ${STACK_BOT_PROCESSES}

  timeouts:
    <<: *worker
    command: worker --queue timeouts

  # It posts to apps' servers, and so has a way out, which no other container shares.
  webhooks:
    <<: *worker
    command: worker --queue webhooks
    dns: []
    networks: [services, egress]

  # Niceness counts only within a container. With so few shares, it gets the CPU time that the others leave.
  reviews:
    <<: *worker
    command: worker --queue reviews
    cpu_shares: 16

  # For `deploy/stack admin` alone.
  admin:
    <<: *archiving
    profiles: [tools]
    entrypoint: [tablestream, admin]
    restart: "no"
    deploy: {replicas: 1}
    # What it prints may be a credential or a backup.
    logging: {driver: none}

  broker:
    <<: *confined
    image: ${STACK_REDIS_IMAGE}
    user: redis
    entrypoint: [sh, /stack/redis.sh]
    command: [broker]
    tmpfs: [/tmp, /data]
    volumes: ["${STACK_STATE}/broker:/stack:ro,z"]
    networks: [services]
    healthcheck: {<<: *checked, test: [CMD, sh, /stack/redis.sh, check]}

  redis:
    <<: *confined
    image: ${STACK_REDIS_IMAGE}
    user: redis
    entrypoint: [sh, /stack/redis.sh]
    command: [single, "${STACK_REDIS_MEMORY}"]
    volumes: ["${STACK_STATE}/log:/stack:ro,z", "redis:/data"]
    networks: {log: {aliases: [log]}}
    stop_grace_period: 60s
    healthcheck: {<<: *checked, test: [CMD, sh, /stack/redis.sh, check]}

networks:
  public: {}
  egress: {}
  services: {internal: true}
  log: {internal: true}

volumes:
  archive: {}
  redis: {}
