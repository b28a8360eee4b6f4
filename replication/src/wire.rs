//! What the two ends of a session say to each other.

use kidoku_model::codec::{Archive, Decode, Encode, FromBytes};
use kidoku_model::protocol::Failure;
use kidoku_model::sites::{Frame, Greeting, ReseedProgress};
use kidoku_model::{ByOrigin, Damage, Records, ShardId, Tally};
use kidoku_net::Receiver;

#[derive(Archive, Encode, Decode)]
pub(crate) enum FromSender {
    Hello(ShardId, Greeting),
    Frame(Frame),
    /// A chunk of a reseed and, unless it is the last, how far it goes.
    Import(Records, Option<ReseedProgress>),
    /// The end of a reseed, with what the sender held when it began.
    Reseeded(ByOrigin<Tally>),
}

#[derive(Archive, Encode, Decode)]
pub(crate) enum FromReceiver {
    Welcome(Welcome),
    /// This node does not lead the shard; it names the one that does, if it can.
    Elsewhere(Option<String>),
    /// The receiver has committed the sender's facts up to here.
    Confirm(Tally),
    /// This leader is handing over in good order, so the link is about to break and come back.
    Leaving,
}

#[derive(Archive, Encode, Decode)]
pub(crate) struct Welcome {
    pub greeting: Greeting,
    /// How far an unfinished reseed has come.
    pub progress: Option<ReseedProgress>,
}

/// Why a session ended. The sender then starts another, with new greetings.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Ended {
    #[error(transparent)]
    Net(#[from] kidoku_net::Error),
    #[error(transparent)]
    Damage(#[from] Damage),
    #[error("the shard did not commit: {0:?}")]
    Shard(Failure),
    #[error("the peer's leader is elsewhere")]
    Elsewhere(Option<String>),
    #[error("{0}")]
    Because(&'static str),
}

impl Ended {
    pub const OUT_OF_TURN: Self = Self::Because("the peer spoke out of turn");
    pub const CUT: Self = Self::Because("the link was cut");
}

impl From<Failure> for Ended {
    fn from(failure: Failure) -> Self {
        Self::Shard(failure)
    }
}

pub(crate) async fn receive_message<T: FromBytes>(receiver: &mut Receiver) -> Result<T, Ended> {
    Ok(T::from_bytes(&receiver.receive().await?)?)
}
