//! The `ematch-opt` command.

fn main() -> std::process::ExitCode {
    ematch::cli::Driver::new().main()
}
