//! Which fault is on now. A thread polls the switch file and stores what it says in atomics, so that
//! a hook only has to load them: signal handlers call `write` too, and may neither lock nor allocate.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU8, AtomicU32, Ordering::Relaxed};
use std::sync::{Once, OnceLock};
use std::time::Duration;
use std::{env, fs, thread};

const POLL_EVERY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub enum Fault {
    /// With the share of reads that stall.
    Slow(f32),
    Full,
    Failing,
}

const HEALTHY: u8 = 0;
const SLOW: u8 = 1;
const FULL: u8 = 2;
const FAILING: u8 = 3;

static KIND: AtomicU8 = AtomicU8::new(HEALTHY);
/// The bits of the `f32` in [`Fault::Slow`].
static SHARE: AtomicU32 = AtomicU32::new(0);
static FOLDER: OnceLock<PathBuf> = OnceLock::new();

pub fn fault() -> Option<Fault> {
    match KIND.load(Relaxed) {
        SLOW => Some(Fault::Slow(f32::from_bits(SHARE.load(Relaxed)))),
        FULL => Some(Fault::Full),
        FAILING => Some(Fault::Failing),
        _ => None,
    }
}

fn set(text: &str) {
    let share = text.strip_prefix("slow ").and_then(|share| share.parse::<f32>().ok());
    SHARE.store(share.unwrap_or_default().to_bits(), Relaxed);
    let kind = match text {
        "full" => FULL,
        "failing" => FAILING,
        _ if share.is_some() => SLOW,
        _ => HEALTHY,
    };
    KIND.store(kind, Relaxed);
}

/// The part of `path` below the faulty folder, if it is in there.
pub fn within_folder(path: &[u8]) -> Option<&[u8]> {
    let rest = path.strip_prefix(FOLDER.get()?.as_os_str().as_bytes());
    rest.filter(|rest| rest.starts_with(b"/"))
}

/// Starts following the switch, at the first call.
pub fn watch() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let folder = env::var_os("DISK_FAULTS_FOLDER").and_then(|path| fs::canonicalize(path).ok());
        let (Some(folder), Some(switch)) = (folder, env::var_os("DISK_FAULTS_SWITCH")) else {
            return;
        };
        FOLDER.get_or_init(|| folder);
        thread::spawn(move || {
            loop {
                set(fs::read_to_string(&switch).unwrap_or_default().trim());
                thread::sleep(POLL_EVERY);
            }
        });
    });
}
