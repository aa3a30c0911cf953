fn main() -> std::process::ExitCode {
    forge_bash::main()
}
