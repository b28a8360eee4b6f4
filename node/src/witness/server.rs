//! A witness's life: opening its records, taking calls, and stopping if its disk fails.

use std::sync::Arc;

use kidoku_model::Origin;
use kidoku_model::codec::{FromBytes, ToBytes};
use kidoku_model::sites::sync::{Records, WitnessCall};
use kidoku_net::{Endpoint, Listing, Stream, serve_calls};
use tokio::task::JoinSet;

use super::folder::WitnessFolder;
use super::keeper::Keeper;
use crate::files::OpenError;
use crate::halt::Halt;

/// It serves until it is dropped.
pub struct Witness {
    halt: Halt,
    _tasks: JoinSet<()>,
}

impl Witness {
    pub fn start(folder: WitnessFolder, endpoint: Endpoint) -> Result<Self, OpenError> {
        let keeper = Arc::new(Keeper::new(folder.open()?));
        let (folder, halt, mut tasks) = (Arc::new(folder), Halt::default(), JoinSet::new());
        tasks.spawn({
            let (keeper, folder, halt) = (keeper.clone(), folder.clone(), halt.clone());
            async move {
                halt.because(keeper.keep_saving(|records| save(folder.clone(), records)).await);
            }
        });
        // The endpoint lets no other kind of stream through to a witness.
        tasks.spawn(endpoint.serve_by_caller(move |caller, _, stream| {
            serve(keeper.clone(), origin_of(caller, &folder.settings.datacenters), stream)
        }));
        Ok(Self { halt, _tasks: tasks })
    }

    /// Returns, with the cause, if the witness can no longer write its records.
    pub async fn halted(&self) -> String {
        self.halt.cause().await
    }
}

fn origin_of(caller: &Listing, datacenters: &[String]) -> Option<Origin> {
    let mut origins = datacenters.iter().zip(Origin::BOTH);
    origins.find_map(|(name, origin)| (*name == caller.datacenter).then_some(origin))
}

async fn save(folder: Arc<WitnessFolder>, records: Records) -> Result<(), String> {
    let saved = tokio::task::spawn_blocking(move || folder.save(&records)).await;
    saved.map_err(|cause| cause.to_string())?.map_err(|cause| cause.to_string())
}

async fn serve(keeper: Arc<Keeper>, from: Option<Origin>, stream: Stream) {
    let Some(from) = from else { return };
    let answer = |request: bytes::Bytes| {
        let keeper = keeper.clone();
        async move {
            let reply = match WitnessCall::from_bytes(&request) {
                Ok(call) => keeper.answer(from, &call).await,
                Err(_) => None,
            };
            reply.to_bytes()
        }
    };
    serve_calls(stream, answer).await;
}
