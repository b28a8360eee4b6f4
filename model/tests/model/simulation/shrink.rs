//! Cuts a failing history down to the turns that matter.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    /// Set while a history is tried, so that only the shortest one's panic is printed.
    static IS_TRYING: Cell<bool> = const { Cell::new(false) };
}

fn failure(attempt: impl FnOnce()) -> Option<String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_TRYING.get() {
                print(panic);
            }
        }));
    });
    IS_TRYING.set(true);
    let panic = panic::catch_unwind(AssertUnwindSafe(attempt)).err();
    IS_TRYING.set(false);
    panic.map(|panic| match panic.downcast::<String>() {
        Ok(message) => *message,
        Err(panic) => panic.downcast_ref::<&str>().unwrap_or(&"a panic").to_string(),
    })
}

/// `None` if `play` takes the turns without a panic.
pub fn shortest<T: Clone>(mut turns: Vec<T>, play: impl Fn(&[T])) -> Option<(Vec<T>, String)> {
    let mut message = failure(|| play(&turns))?;
    loop {
        let length = turns.len();
        // Some things go by the number of the turn, and stay as they are if four turns go.
        let cuts = [1, 2, 4].map(|count| (0..length).rev().map(move |index| (index, count)));
        for (index, count) in cuts.into_iter().flatten() {
            let Some(rest) = turns.get(index + count..) else { continue };
            let shorter = [&turns[..index], rest].concat();
            if let Some(failure) = failure(|| play(&shorter)) {
                (turns, message) = (shorter, failure);
            }
        }
        if turns.len() == length {
            return Some((turns, message));
        }
    }
}
