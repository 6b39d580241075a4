"""A gRPC proxy in front of a test's own replicas, which sends streams where their `x-match-id` header says."""

from collections import Counter

import grpc


class Proxy(grpc.GenericRpcHandler):
    def __init__(self, home_of):
        self._home_of = home_of
        self.opened = 0
        self.open = Counter()
        """Streams, by the port of their replica."""
        self.carried = []
        """Each request, with the port of its replica."""

    @classmethod
    async def start(cls, stack, home_of):
        proxy, server = cls(home_of), grpc.aio.server()
        server.add_generic_rpc_handlers([proxy])
        proxy.address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
        await server.start()
        stack.exits.push_async_callback(server.stop, 0)
        return proxy

    def service(self, details):
        async def relay(requests, context):
            headers = [(name, value) for name, value in details.invocation_metadata if name != "user-agent"]
            home = self._home_of(dict(headers)["x-match-id"])

            async def noted():
                async for request in requests:
                    self.carried.append((home.port, request))
                    yield request

            call = home.channel.stream_stream(details.method)(noted(), metadata=headers)
            self.opened += 1
            self.open[home.port] += 1
            try:
                await context.send_initial_metadata(tuple(await call.initial_metadata()))
                async for response in call:
                    yield response
            except grpc.aio.AioRpcError as error:
                await context.abort(error.code(), error.details(), tuple(error.trailing_metadata()))
            finally:
                self.open[home.port] -= 1
                call.cancel()

        return grpc.stream_stream_rpc_method_handler(relay)
