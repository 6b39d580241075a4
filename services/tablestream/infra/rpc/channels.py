"""The options that all our gRPC channels have: the services', the gateway's and the SDK's."""

CHANNEL_OPTIONS = (
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),  # Otherwise channels to one address share a connection.
)
LARGE_ANSWERS = ("grpc.max_receive_message_length", 64 << 20)

REPLICA_HEADER = "x-replica"
"""In the answer to `Play`: the random name of an engine's replica, if its title has more than one."""
