"""The options that all our gRPC channels have: the services', the gateway's and the SDK's."""

CHANNEL_OPTIONS = (
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),  # Otherwise channels to one address share a connection.
    # Notices a server that has vanished without closing the connection. Every release permits a ping each 5 seconds.
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.keepalive_timeout_ms", 15_000),
    ("grpc.http2.ping_timeout_ms", 15_000),
    ("grpc.http2.max_pings_without_data", 0),
)
LARGE_ANSWERS = ("grpc.max_receive_message_length", 64 << 20)

REPLICA_HEADER = "x-replica"
"""In the answer to `Play`: the random name of an engine's replica, if its title has more than one."""
