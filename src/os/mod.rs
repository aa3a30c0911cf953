//! What the operating system provides: paths, `PATH`, the environment, processes and signals.

pub mod home;
pub mod installed;
pub mod own_binary;
pub mod path;
pub mod private_folder;
pub mod processes;
pub mod project;
pub mod quote;
pub mod search_path;
pub mod stamp;
pub mod variables;

/// Microseconds since 1970, which mean the same to every process.
pub fn now() -> u64 {
    std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64
}

/// Whether to do without what only Linux has, such as `/proc` and pidfds. `FORGE_BASH_PORTABLE=1`
/// makes a debug build do so on Linux too, so that the tests can run what macOS runs.
#[cfg(target_os = "linux")]
pub fn is_portable() -> bool {
    use std::sync::LazyLock;
    static IS_ASKED: LazyLock<bool> =
        LazyLock::new(|| std::env::var_os("FORGE_BASH_PORTABLE").is_some_and(|it| it == "1"));
    cfg!(debug_assertions) && *IS_ASKED
}
