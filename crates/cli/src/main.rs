//! The `bifocal` binary.

/// A fit takes so little time that the system allocator's page faults are much of it.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
