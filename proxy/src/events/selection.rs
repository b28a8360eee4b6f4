//! Narrows a stream by `types` and `origin`.
//!
//! It applies after the [`Filter`](super::Filter), which has to see every join and leave.

use kidoku_model::chat::{Event, EventKind};
use kidoku_model::{Origin, Refusal};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use crate::cluster::Datacenters;

/// `None` takes any.
#[derive(Clone)]
pub struct Selection {
    kinds: Option<Vec<EventKind>>,
    origin: Option<Origin>,
}

impl Selection {
    pub fn parse(
        types: Option<&str>,
        origin: Option<&str>,
        datacenters: &Datacenters,
    ) -> Result<Self, Refusal> {
        let origin = origin.map(|name| parse_origin(name, datacenters)).transpose()?;
        Ok(Self { kinds: parse_kinds(types.unwrap_or("all"))?, origin })
    }

    pub fn takes(&self, event: &Event) -> bool {
        self.kinds.as_ref().is_none_or(|kinds| kinds.contains(&event.outer_kind()))
            && self.origin.is_none_or(|origin| origin == event.stamp.origin())
    }
}

fn parse_kinds(types: &str) -> Result<Option<Vec<EventKind>>, Refusal> {
    let (mut kinds, mut is_all) = (Vec::new(), false);
    for word in types.split(',').map(str::trim) {
        match EventKind::deserialize(StrDeserializer::<Error>::new(word)) {
            Ok(kind) if kinds.contains(&kind) => {}
            Ok(kind) => kinds.push(kind),
            Err(_) if word == "all" => is_all = true,
            Err(why) => return Err(Refusal::invalid(format!("`types`: {why}, or `all`"))),
        }
    }
    Ok((!is_all).then_some(kinds))
}

fn parse_origin(name: &str, datacenters: &Datacenters) -> Result<Origin, Refusal> {
    let mut origins = Origin::BOTH.into_iter().zip(&datacenters.names);
    origins.find_map(|(origin, known)| (known == name).then_some(origin)).ok_or_else(|| {
        Refusal::invalid(format!("`origin` must be {}", datacenters.names.join(" or ")))
    })
}
