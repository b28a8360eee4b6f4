//! Narrows a stream by `types` and `origin`.
//!
//! It applies after the [`Filter`], which has to see every join and leave.

use kidoku_model::cart::CartEventKind;
use kidoku_model::chat::EventKind;
use kidoku_model::{AnyEvent, Origin, Refusal};
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use super::filter::Filter;
use crate::cluster::Datacenters;

/// `None` takes any.
#[derive(Clone)]
pub struct Selection {
    chat_kinds: Option<Vec<EventKind>>,
    cart_kinds: Option<Vec<CartEventKind>>,
    origin: Option<Origin>,
}

impl Selection {
    pub fn parse(
        filter: &Filter,
        types: Option<&str>,
        origin: Option<&str>,
        datacenters: &Datacenters,
    ) -> Result<Self, Refusal> {
        let origin = origin.map(|name| parse_origin(name, datacenters)).transpose()?;
        let types = types.unwrap_or("all");
        Ok(match filter.is_for_carts() {
            true => Self { chat_kinds: None, cart_kinds: parse_kinds(types)?, origin },
            false => Self { chat_kinds: parse_kinds(types)?, cart_kinds: None, origin },
        })
    }

    pub fn takes(&self, event: &AnyEvent) -> bool {
        let is_of_kind = match event {
            AnyEvent::Chat(event) => has(self.chat_kinds.as_deref(), &event.outer_kind()),
            AnyEvent::Cart(event) => has(self.cart_kinds.as_deref(), &event.kind),
        };
        is_of_kind && self.origin.is_none_or(|origin| origin == event.stamp().origin())
    }
}

fn has<K: PartialEq>(kinds: Option<&[K]>, kind: &K) -> bool {
    kinds.is_none_or(|kinds| kinds.contains(kind))
}

fn parse_kinds<K: DeserializeOwned + PartialEq>(types: &str) -> Result<Option<Vec<K>>, Refusal> {
    let (mut kinds, mut is_all) = (Vec::new(), false);
    for word in types.split(',').map(str::trim) {
        match K::deserialize(StrDeserializer::<Error>::new(word)) {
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
