# Run through scripts/generate_stubs.py, which adds the gRPC stubs: buf can't reach grpcio-tools' plugin for those.
version: v2
plugins:
  - protoc_builtin: python
    protoc_path: [python, -m, grpc_tools.protoc]
    out: .
  - local: protoc-gen-mypy
    out: .
    opt: quiet
