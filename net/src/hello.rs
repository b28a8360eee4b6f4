//! What two processes tell each other on a connection's first stream, before any call.
//!
//! Each end sends its own hello and judges the other's by the same rule, so both know of a refusal
//! and of its reason. The first byte is the protocol, in every release. The rest is that protocol's
//! to define, and is read only by a process that speaks it. To compare something new, add a field
//! to [`Body`] and a variant to [`Mismatch`].

use std::io;

use kidoku_model::codec::{Archive, Decode, Encode, FromBytes, ToBytes};
use kidoku_model::protocol::MismatchKind;
use quinn::{RecvStream, SendStream};

use crate::directory::Listing;

/// Raised when a release changes the bytes or the meaning of anything that processes exchange.
pub const PROTOCOL: u8 = 2;
/// It has no hello: it reads two bytes of a stream, logs the first if that is not 1, and hangs up.
const SILENT_PROTOCOL: u8 = 1;
const MAX_BYTES: usize = 64 << 10;

#[derive(Clone, Debug)]
pub struct Hello {
    pub protocol: u8,
    pub shape: Shape,
    /// This process, as it was listed when it started.
    pub speaker: Listing,
}

/// The settings that decide where data belongs and who decides carts, and so must be the same in every process.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Shape {
    pub id: String,
    /// The order gives each its origin, and makes the first the cart home. A list of one does not
    /// match a list of two: a node that thinks its datacenter alone always decides carts.
    pub datacenters: Vec<String>,
    pub shards: u16,
    /// The witness, if failover is automatic. A home that knew of none, or of another, would go on
    /// alone while its standby took over.
    pub witness: Option<String>,
}

/// What follows the protocol's byte and a zero.
#[derive(Archive, Encode, Decode)]
pub(crate) struct Body {
    shape: Shape,
    speaker: Listing,
    /// What the speaker's file says of the name on the listener's certificate.
    listener: Option<Listing>,
}

/// A peer's hello.
pub(crate) enum Heard {
    OtherProtocol(u8),
    Body(Body),
}

impl Heard {
    /// The name that the peer gives itself.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::OtherProtocol(_) => None,
            Self::Body(body) => Some(&body.speaker.name),
        }
    }
}

/// Why two processes cannot work together. It reads as the end of a sentence about the peer.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Mismatch {
    #[error("speaks protocol {theirs}, and this Kidoku speaks {ours}")]
    Protocol { ours: u8, theirs: u8 },
    #[error("has `{setting}` = {theirs}, and this process has {ours}")]
    Shape { setting: &'static str, ours: String, theirs: String },
    #[error("is not in the cluster's file")]
    Unlisted,
    #[error("runs as {0}")]
    RunsAs(Listing),
    #[error("does not have this process in its cluster's file")]
    DoesNotListUs,
    #[error("takes this process for {0}")]
    TakesUsFor(Listing),
}

impl Mismatch {
    pub fn kind(&self) -> MismatchKind {
        match self {
            Self::Protocol { .. } => MismatchKind::Protocol,
            Self::Shape { .. } => MismatchKind::Shape,
            Self::Unlisted | Self::RunsAs(_) | Self::DoesNotListUs | Self::TakesUsFor(_) => {
                MismatchKind::Identity
            }
        }
    }
}

impl Hello {
    pub(crate) async fn send(&self, mut stream: SendStream, listener: Option<Listing>) {
        let body = Body { shape: self.shape.clone(), speaker: self.speaker.clone(), listener };
        // The zero is for the silent protocol's log. Should the peer have stopped reading already,
        // its own hello still says why.
        stream.write_all(&[&[self.protocol, 0], &body.to_bytes()[..]].concat()).await.ok();
    }

    pub(crate) async fn receive(&self, mut stream: RecvStream) -> io::Result<Heard> {
        let first = stream.read_chunk(1, true).await?;
        let protocol = first.map_or(SILENT_PROTOCOL, |chunk| chunk.bytes[0]);
        if protocol != self.protocol {
            return Ok(Heard::OtherProtocol(protocol));
        }
        let rest = stream.read_to_end(MAX_BYTES).await.map_err(io::Error::other)?;
        let body = Body::from_bytes(rest.get(1..).unwrap_or_default());
        body.map(Heard::Body).map_err(io::Error::other)
    }

    /// Who the peer is, if the two can work together. `listed` is what our file says of the name on
    /// its certificate.
    pub(crate) fn judge<'a>(
        &self,
        heard: &Heard,
        listed: Option<&'a Listing>,
    ) -> Result<&'a Listing, Mismatch> {
        let Body { shape, speaker, listener } = match heard {
            Heard::OtherProtocol(theirs) => {
                return Err(Mismatch::Protocol { ours: self.protocol, theirs: *theirs });
            }
            Heard::Body(body) => body,
        };
        same("cluster.id", &self.shape.id, &shape.id)?;
        same("cluster.datacenters", &self.shape.datacenters, &shape.datacenters)?;
        same("cluster.shards", &self.shape.shards, &shape.shards)?;
        match (&self.shape.witness, &shape.witness) {
            (Some(ours), Some(theirs)) => same("witnesses.name", ours, theirs)?,
            (ours, theirs) => same("failover.automatic", &ours.is_some(), &theirs.is_some())?,
        }
        match (listed, listener) {
            (None, _) => Err(Mismatch::Unlisted),
            (Some(listed), _) if listed != speaker => Err(Mismatch::RunsAs(speaker.clone())),
            (_, None) => Err(Mismatch::DoesNotListUs),
            (_, Some(us)) if *us != self.speaker => Err(Mismatch::TakesUsFor(us.clone())),
            (Some(listed), Some(_)) => Ok(listed),
        }
    }
}

fn same<T>(setting: &'static str, ours: &T, theirs: &T) -> Result<(), Mismatch>
where
    T: PartialEq + std::fmt::Debug,
{
    if ours == theirs {
        return Ok(());
    }
    Err(Mismatch::Shape { setting, ours: format!("{ours:?}"), theirs: format!("{theirs:?}") })
}
