# Laid over compose.yml, this puts the log on Redis Cluster: three primaries, each with a replica.
# deploy/stack then sets TABLESTREAM_REPLICA_ACKS=1 for every service.

x-node: &node
  image: ${STACK_REDIS_IMAGE}
  user: redis
  entrypoint: [sh, /stack/redis.sh]
  command: [cluster, "${STACK_REDIS_MEMORY}"]
  # All share one name, so that a service can start while any of them runs.
  networks: {log: {aliases: [log]}}
  restart: unless-stopped
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  ulimits: {nofile: "${STACK_OPEN_FILES}"}
  dns: [127.0.0.1]
  dns_search: ["."]
  # A node that starts looks up each of its peers, and some engines give no answer for one that is stopped.
  dns_opt: ["timeout:1", "attempts:3"]
  logging: {driver: json-file, options: {max-size: 20m, max-file: "5"}}
  stop_grace_period: 60s
  healthcheck: {test: [CMD, sh, /stack/redis.sh, check], interval: 30s, timeout: 20s, retries: 3, start_period: 120s}

services:
  redis: {profiles: [unused]}
  redis-1: {<<: *node, hostname: redis-1, volumes: ["${STACK_STATE}/log:/stack:ro,z", "redis-1:/data"]}
  redis-2: {<<: *node, hostname: redis-2, volumes: ["${STACK_STATE}/log:/stack:ro,z", "redis-2:/data"]}
  redis-3: {<<: *node, hostname: redis-3, volumes: ["${STACK_STATE}/log:/stack:ro,z", "redis-3:/data"]}
  redis-4: {<<: *node, hostname: redis-4, volumes: ["${STACK_STATE}/log:/stack:ro,z", "redis-4:/data"]}
  redis-5: {<<: *node, hostname: redis-5, volumes: ["${STACK_STATE}/log:/stack:ro,z", "redis-5:/data"]}
  redis-6: {<<: *node, hostname: redis-6, volumes: ["${STACK_STATE}/log:/stack:ro,z", "redis-6:/data"]}

volumes:
  redis-1: {}
  redis-2: {}
  redis-3: {}
  redis-4: {}
  redis-5: {}
  redis-6: {}
