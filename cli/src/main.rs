//! The `skewlab` command.

fn main() -> std::process::ExitCode {
    skewlab::main()
}
