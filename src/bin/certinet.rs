//! The `certinet` command.

fn main() -> std::process::ExitCode {
    certinet::command::run(std::env::args_os()).into()
}
