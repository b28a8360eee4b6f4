//! The `data` of an event.

use kidoku_model::AnyEvent;
use kidoku_model::cart::CartEvent;
use kidoku_model::chat::Wrapped;
use schemars::JsonSchema;
use serde::Serialize;

/// Something that happened in a chat, or in one of its threads.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Event")]
pub struct EventView<'a> {
    #[serde(flatten)]
    event: Wrapped<'a>,
    #[serde(flatten)]
    source: Source<'a>,
}

/// Something that happened to a request, or to an item's stock.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "CartEvent")]
pub struct CartEventView<'a> {
    #[serde(flatten)]
    event: &'a CartEvent,
    #[serde(flatten)]
    source: Source<'a>,
}

#[derive(Serialize, JsonSchema)]
pub struct Source<'a> {
    /// The datacenter that took the write.
    pub origin: &'a str,
    /// A read sent with this as `Kidoku-Token` sees the write.
    pub token: String,
}

pub fn write_data(text: &mut Vec<u8>, event: &AnyEvent, source: Source<'_>) {
    let written = match event {
        AnyEvent::Chat(event) => {
            serde_json::to_writer(text, &EventView { event: event.wrapped(), source })
        }
        AnyEvent::Cart(event) => serde_json::to_writer(text, &CartEventView { event, source }),
    };
    written.ok();
}
