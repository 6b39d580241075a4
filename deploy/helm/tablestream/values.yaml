# docs/kubernetes.md is the manual.

# Build it with `make image`, and push it to your registry.
image:
  repository: tablestream
  # Empty for the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
# As [{name: my-registry}].
imagePullSecrets: []

# The ids of the titles to host. Each gets its own engines, and must be installed in the image.
titles: [elgrande, lotr]

# TABLESTREAM_ settings for every process, as {TABLESTREAM_LOG_LEVEL: debug}. Workers see them too, so put no secret here.
settings: {}

# True removes the proxy, the services and the workers, and suspends backups, so that one can be restored.
stopped: false

# The keys of tokens, each by its name in a Secret. Without existingSecret, each is generated once and kept while it is named here.
signingKeys:
  existingSecret: ""
  # This one signs.
  active: key-1
  # Tokens of these are accepted too.
  accepted: []

# The Redis that holds the log: a URL, or a Secret that holds one. With neither, the chart runs one for trying things out.
redis:
  url: ""
  existingSecret: ""
  existingSecretKey: url
  included:
    image: {repository: redis, tag: 8.8.0, pullPolicy: IfNotPresent}
    # Above this, it refuses writes. Keep it at half of the memory limit.
    maxMemory: 256mb
    storage: {size: 2Gi, className: ""}
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 512Mi}

# The Redis that holds Celery's queues, given in the same way. Workers log in to it, so it must not be the log's.
broker:
  url: ""
  existingSecret: ""
  existingSecretKey: url
  included:
    image: {repository: redis, tag: 8.8.0, pullPolicy: IfNotPresent}
    resources:
      requests: {cpu: 50m, memory: 64Mi}
      limits: {memory: 256Mi}

# Where finished matches move. Only engines, the admin pod and backups get any of this.
archive:
  # s3://bucket/prefix, gs://…, az://… or file:///folder. With none, finished matches stay in Redis.
  url: ""
  afterSeconds: 3600
  # Variables that aren't secret, as {AWS_REGION: eu-west-1}.
  env: {}
  # A Secret whose keys are variables, such as AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.
  existingSecret: ""
  # For file:///folder: a ReadWriteMany claim, which is mounted there.
  existingClaim: ""
  # For a workload identity: a service account of your own, or annotations for the chart's, and any labels that pods need.
  existingServiceAccount: ""
  serviceAccountAnnotations: {}
  podLabels: {}

# For each of the sections from `matchmaking` to `proxy`, any of which can override any of these, and add `extraEnv`.
# Those from `resources` on are also for `admin`, `backup` and the included Redis servers.
defaults:
  replicas: 2
  autoscaling:
    # It needs the cluster's metrics server, and takes the place of `replicas`.
    enabled: false
    minReplicas: 2
    maxReplicas: 8
    # The average use to aim for. A service's replica can use one core at most.
    targetCpu: 600m
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  # How long a pod that takes calls goes on serving once it is told to stop. Keep it above the time for which the
  # cluster's DNS caches an answer, often 30 s, since the proxy finds replicas by DNS.
  drainSeconds: 35
  resources:
    requests: {cpu: 100m, memory: 192Mi}
    limits: {memory: 1Gi}
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  # With none, replicas are spread over nodes and zones where that is possible.
  topologySpreadConstraints: []
  priorityClassName: ""
  extraVolumes: []
  extraVolumeMounts: []

matchmaking: {}
scoring: {}
engines:
  # Overrides for one title's engines, as {lotr: {replicas: 4}}.
  perTitle: {}
bots:
  # Processes in each replica.
  processes: 2
timeouts:
  processes: 2
reviews:
  processes: 1
  # A node's CPU is shared by requests, so with this one reviews get the time that the other pods leave.
  resources:
    requests: {cpu: 10m}
webhooks:
  # False leaves these workers out, and tells apps that the server sends no webhooks.
  enabled: true
  processes: 1
gateway: {}
proxy:
  # nginx 1.22 or later, on glibc: not an Alpine image.
  image: {repository: nginx, tag: stable, pullPolicy: IfNotPresent}
  processes: 2
  resources:
    requests: {memory: 64Mi}
  # The one public port, for gRPC and browsers, with TLS.
  service:
    type: ClusterIP
    port: 443
    annotations: {}
    loadBalancerSourceRanges: []
  tls:
    # A kubernetes.io/tls Secret. Without one, a certificate is made for localhost, the Service and `names`: clients trust its ca.crt.
    existingSecret: ""
    # Host names and IPv4 addresses.
    names: []

# An Ingress in front of the proxy for each host that is given. Browsers and gRPC clients call the same paths, and
# most controllers speak only one protocol to a backend, so each has its own host.
ingress:
  className: ""
  web: {host: "", tlsSecret: "", annotations: {}}
  grpc: {host: "", tlsSecret: "", annotations: {}}

# An idle pod in which to run `tablestream admin`. It mounts the backups.
admin:
  resources:
    requests: {cpu: 10m, memory: 32Mi}

backup:
  enabled: true
  schedule: "17 3 * * *"
  timeZone: Etc/UTC
  # How many scheduled backups to keep.
  keep: 14
  # For `tablestream admin backup`, as [--without-archive]. By default it copies an archive that is a folder, but not a bucket.
  extraArgs: []
  # How long one may take.
  deadlineSeconds: 3600
  # Without a claim of your own, the chart makes one, which outlasts `helm uninstall`.
  existingClaim: ""
  storage: {size: 10Gi, className: ""}

networkPolicy:
  enabled: true
  # Egress rules that lead workers to a broker of your own, and not to the log.
  brokerEgress: []
  # Egress rules that lead the `webhooks` workers to apps' servers, and not to the log: public addresses, on the web's
  # usual ports. Add any network of TABLESTREAM_WEBHOOK_ALLOWED_NETWORKS.
  webhookEgress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
      ports: [{port: 443}, {port: 80}, {port: 8443}, {port: 8080}]
  # Egress rules that lead to the cluster's DNS.
  dnsEgress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
  # The peers that may read metrics: by default, all pods.
  metricsFrom:
    - namespaceSelector: {}

# Both need the Prometheus Operator, which finds them by their labels.
metrics:
  podMonitor: {enabled: false, interval: 15s, labels: {}}
  prometheusRule: {enabled: false, labels: {}}

# Where the platform assigns ids, set the three to null.
podSecurityContext:
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  # Otherwise every mount would let the group read the backups.
  fsGroupChangePolicy: OnRootMismatch
  runAsNonRoot: true
  seccompProfile: {type: RuntimeDefault}

clusterDomain: cluster.local
