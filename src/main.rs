use std::process::ExitCode;

fn main() -> ExitCode {
    let command = std::thread::Builder::new().stack_size(tapline::script::STACK_SIZE).spawn(tapline::cli::main);
    ExitCode::from(command.ok().and_then(|thread| thread.join().ok()).unwrap_or(1))
}
