//! Sends that go on while a cluster changes, and are counted afterwards.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
use std::thread::JoinHandle;

use super::{Api, eventually};

const CHATS: u64 = 12;

/// Sends to every shard in turn, repeating each send under its key until it is taken.
pub struct Traffic {
    api: Api,
    rounds: Arc<AtomicU64>,
    is_over: Arc<AtomicBool>,
    sender: JoinHandle<()>,
}

impl Traffic {
    pub fn start(api: &Api) -> Self {
        let (rounds, is_over) = (Arc::<AtomicU64>::default(), Arc::<AtomicBool>::default());
        let shared = (api.clone(), rounds.clone(), is_over.clone());
        let sender = std::thread::spawn(move || {
            let (api, rounds, is_over) = shared;
            while !is_over.load(SeqCst) {
                let api = api.keyed(&rounds.load(SeqCst).to_string());
                for path in (0..CHATS).map(|n| format!("/v1/chats/dm:a,{n}/messages")) {
                    eventually("a send is taken", || {
                        let reply = api.attempt("POST", &path, r#"{"sender": "a"}"#);
                        reply.is_ok_and(|reply| reply.status < 300)
                    });
                }
                rounds.fetch_add(1, SeqCst);
            }
        });
        let traffic = Self { api: api.clone(), rounds, is_over, sender };
        traffic.advance();
        traffic
    }

    /// Waits until every shard has taken a further send.
    pub fn advance(&self) {
        let before = self.rounds.load(SeqCst);
        eventually("sends are taken", || self.rounds.load(SeqCst) > before + 1);
    }

    pub fn assert_nothing_lost_or_doubled(self) {
        self.advance();
        self.is_over.store(true, SeqCst);
        self.sender.join().unwrap();
        for n in 0..CHATS {
            let unread = self.api.chat(&format!("dm:a,{n}")).unread(&n.to_string());
            assert_eq!(unread, self.rounds.load(SeqCst));
        }
    }
}
