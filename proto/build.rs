//! Compiles the contract with protox, so that building needs no protoc.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=skewlab.proto");
    let contract = protox::compile(["skewlab.proto"], ["."])?;
    Ok(tonic_prost_build::configure().build_transport(false).compile_fds(contract)?)
}
