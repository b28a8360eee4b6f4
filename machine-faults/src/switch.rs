//! Which fault is on now. A thread polls the switch file and stores what it says in atomics, so that
//! a hook only has to load them: signal handlers call `write` too, and may neither lock nor allocate.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicI64, AtomicU8, AtomicU16, AtomicU32, Ordering::SeqCst};
use std::sync::{Once, OnceLock};
use std::time::Duration;
use std::{env, fs, thread};

pub const POLL_EVERY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, PartialEq)]
pub enum DiskFault {
    Slow = 1,
    Full,
    Failing,
    Hung,
    HungFlush,
}

/// A [`DiskFault`], or zero.
static DISK: AtomicU8 = AtomicU8::new(0);
/// The bits of an `f32`: the share of reads that stall, or of sends that are lost.
static SHARE: AtomicU32 = AtomicU32::new(0);
static SYNC_DELAY_MILLIS: AtomicU32 = AtomicU32::new(0);
static SECONDS_AHEAD: AtomicI64 = AtomicI64::new(0);
/// Zero where unused. Ports past this many are ignored.
static LOSSY_PORTS: [AtomicU16; 16] = [const { AtomicU16::new(0) }; 16];
static FOLDER: OnceLock<PathBuf> = OnceLock::new();

pub fn disk_fault() -> Option<DiskFault> {
    let on = DISK.load(SeqCst);
    let all = [
        DiskFault::Slow,
        DiskFault::Full,
        DiskFault::Failing,
        DiskFault::Hung,
        DiskFault::HungFlush,
    ];
    all.into_iter().find(|fault| *fault as u8 == on)
}

/// Whether this call is among the share that the fault strikes.
pub fn strikes() -> bool {
    fastrand::f32() < f32::from_bits(SHARE.load(SeqCst))
}

pub fn sync_delay() -> Duration {
    Duration::from_millis(SYNC_DELAY_MILLIS.load(SeqCst).into())
}

pub fn seconds_ahead() -> i64 {
    SECONDS_AHEAD.load(SeqCst)
}

pub fn is_lossy(port: u16) -> bool {
    port != 0 && LOSSY_PORTS.iter().any(|lossy| lossy.load(SeqCst) == port)
}

/// The part of `path` below the faulty folder, if it is in there.
pub fn within_folder(path: &[u8]) -> Option<&[u8]> {
    let rest = path.strip_prefix(FOLDER.get()?.as_os_str().as_bytes());
    rest.filter(|rest| rest.starts_with(b"/"))
}

fn set(text: &str) {
    let mut words = text.split_whitespace();
    let (kind, amount) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    SHARE.store(amount.parse::<f32>().unwrap_or_default().to_bits(), SeqCst);
    SECONDS_AHEAD.store(amount.parse().ok().filter(|_| kind == "clock").unwrap_or(0), SeqCst);
    let delay = words.clone().next().filter(|_| kind == "slow");
    SYNC_DELAY_MILLIS.store(delay.and_then(|millis| millis.parse().ok()).unwrap_or(0), SeqCst);
    let mut ports = words.filter(|_| kind == "drop").filter_map(|port| port.parse().ok());
    LOSSY_PORTS.iter().for_each(|lossy| lossy.store(ports.next().unwrap_or(0), SeqCst));
    let disk = match kind {
        "slow" => Some(DiskFault::Slow),
        "full" => Some(DiskFault::Full),
        "failing" => Some(DiskFault::Failing),
        "hung" => Some(DiskFault::Hung),
        "hung-flush" => Some(DiskFault::HungFlush),
        _ => None,
    };
    DISK.store(disk.map_or(0, |fault| fault as u8), SeqCst);
}

/// Starts following the switch, at the first call. Only hooks that no signal handler or allocator
/// uses may call this.
pub fn watch() {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        let Some(switch) = env::var_os("MACHINE_FAULTS_SWITCH") else { return };
        let folder = env::var_os("MACHINE_FAULTS_FOLDER").unwrap_or_default();
        thread::spawn(move || {
            loop {
                // A new node has yet to make its folder, and a proxy has none.
                if FOLDER.get().is_none()
                    && let Ok(folder) = fs::canonicalize(&folder)
                {
                    FOLDER.get_or_init(|| folder);
                }
                set(&fs::read_to_string(&switch).unwrap_or_default());
                thread::sleep(POLL_EVERY);
            }
        });
    });
}
