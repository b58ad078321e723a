//! What the system says of the machine that a task runs on.

/// The processor's model, or failing that its architecture.
pub(crate) fn processor() -> String {
    proc_field("/proc/cpuinfo", "model name").unwrap_or_else(|| std::env::consts::ARCH.into())
}

/// The value on a `name: value` line of one of Linux's status files.
pub(crate) fn proc_field(file: &str, name: &str) -> Option<String> {
    let text = std::fs::read_to_string(file).ok()?;
    let (_, value) = text.lines().find(|line| line.starts_with(name))?.split_once(':')?;
    Some(value.trim().into())
}
