//! Generates the client from the protos. protox compiles them, so no protoc is needed.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = "../../proto";
    println!("cargo::rerun-if-changed={root}");
    let files = [
        "tablestream/api/v1/matchmaking.proto",
        "tablestream/api/elgrande/v1/service.proto",
    ];
    tonic_prost_build::configure()
        .build_server(false)
        .include_file("api.rs")
        .compile_fds(protox::compile(files, [root])?)?;
    Ok(())
}
