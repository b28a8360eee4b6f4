//! Messages as JSON, alone or in a page.
//!
//! serde would escape every field's name and parse every body again, a fifth of what an uncached
//! page costs. So an ordinary message is written out here, and a test holds that to serde's text.

use std::ops::Range;

use bytes::Bytes;
use kidoku_model::chat::{ChatName, MessageView};
use schemars::JsonSchema;
use serde::Serialize;

use crate::http::{ALWAYS_SERIALIZES, append_json};

/// An ordinary message without its names and body, and likewise the rest of a page.
const MESSAGE_BYTES: usize = 104;
const REST_BYTES: usize = 128;
const KEY_BYTES: usize = r#","key":"""#.len();

/// A stretch of a chat's history.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MessagePage")]
pub struct Page<'a> {
    /// In ascending id order.
    pub(super) messages: &'a [MessageView],
    /// Whether there are messages before this page, also past `after`.
    pub(super) has_older: bool,
    /// Whether there are messages after this page, also past `before`.
    pub(super) has_newer: bool,
    /// For `changes`, to learn what happens after this page was read.
    pub(super) cursor: String,
}

impl Page<'_> {
    pub(super) fn to_json(&self) -> Bytes {
        let mut json =
            Vec::with_capacity(self.messages.iter().map(size).sum::<usize>() + REST_BYTES);
        json.extend_from_slice(br#"{"messages":["#);
        let mut last_chat = None;
        for message in self.messages {
            append_message(&mut json, message, &mut last_chat);
            json.push(b',');
        }
        json.pop_if(|last| *last == b',');
        json.extend_from_slice(br#"],"has_older":"#);
        append_json(&mut json, &self.has_older);
        json.extend_from_slice(br#","has_newer":"#);
        append_json(&mut json, &self.has_newer);
        json.extend_from_slice(br#","cursor":"#);
        append_json(&mut json, &self.cursor);
        json.push(b'}');
        // The cache may keep it, and counts only its length.
        json.shrink_to_fit();
        json.into()
    }
}

/// Exact enough for an ordinary message.
fn size(MessageView { chat, sender, body, .. }: &MessageView) -> usize {
    MESSAGE_BYTES + chat.len() + sender.len() + body.as_ref().map_or(0, |body| body.as_str().len())
}

pub(super) fn message_json(message: &MessageView) -> Bytes {
    let mut json = Vec::with_capacity(
        size(message) + message.key.as_ref().map_or(0, |key| key.len() + KEY_BYTES),
    );
    append_message(&mut json, message, &mut None);
    // The cache may keep it, and counts only its length.
    if json.capacity() > json.len() + REST_BYTES {
        json.shrink_to_fit();
    }
    json.into()
}

/// `last_chat` is the name that was written last, and where, so that a page escapes it only once.
fn append_message<'a>(
    json: &mut Vec<u8>,
    message: &'a MessageView,
    last_chat: &mut Option<(&'a ChatName, Range<usize>)>,
) {
    let MessageView {
        chat,
        id,
        sender,
        body: Some(body),
        sent_at,
        key,
        mentions,
        silent: false,
        edited_at: None,
        read_by: None,
        unsent: false,
        extras: None,
    } = message
    else {
        return append_json(json, message);
    };
    json.extend_from_slice(br#"{"chat":"#);
    match last_chat {
        Some((last, written)) if *last == chat => json.extend_from_within(written.clone()),
        _ => {
            let start = json.len();
            append_json(json, chat);
            *last_chat = Some((chat, start..json.len()));
        }
    }
    json.extend_from_slice(br#","id":""#);
    append_json(json, &id.0);
    json.extend_from_slice(br#"","sender":"#);
    append_json(json, sender);
    json.extend_from_slice(br#","body":"#);
    json.extend_from_slice(body.repaired().as_bytes());
    json.extend_from_slice(br#","sent_at":""#);
    sent_at.write(json).expect(ALWAYS_SERIALIZES);
    json.push(b'"');
    if let Some(key) = key {
        json.extend_from_slice(br#","key":"#);
        append_json(json, key);
    }
    if !mentions.is_empty() {
        json.extend_from_slice(br#","mentions":"#);
        append_json(json, mentions);
    }
    json.push(b'}');
}

#[cfg(test)]
mod tests {
    use kidoku_model::chat::{Extras, MessageId};
    use kidoku_model::codec::{FromBytes, ToBytes};
    use kidoku_model::{Json, Timestamp};

    use super::*;

    /// Each bit of `shape` sets one optional field.
    fn message(shape: u8) -> MessageView {
        let has = |bit: u8| shape >> bit & 1 == 1;
        let name = "\"既読\"\\\n";
        MessageView {
            chat: name.parse().unwrap(),
            id: MessageId(MessageId::MAX.0 >> (shape % 63)),
            sender: name.parse().unwrap(),
            body: has(0).then(|| serde_json::from_str(r#"{"a": ["\"", 1.50]}"#).unwrap()),
            sent_at: Timestamp(1_767_225_600_000_000 + 250 * i64::from(shape / 2).pow(3)),
            key: has(1).then(|| name.parse().unwrap()),
            mentions: has(2).then(|| name.parse().unwrap()).into_iter().collect(),
            silent: has(3),
            edited_at: has(4).then_some(Timestamp(-1)),
            read_by: has(5).then_some(3),
            unsent: has(6),
            extras: has(7).then(|| Box::new(Extras { mention_all: true, ..Extras::default() })),
        }
    }

    #[test]
    fn a_stored_lone_surrogate_is_repaired_in_a_page() {
        let stored = Json::from_bytes(&Box::<str>::from(r#""\ud83d""#).to_bytes()).unwrap();
        let messages = &[MessageView { body: Some(stored), ..message(1) }];
        let page = Page { messages, has_older: false, has_newer: false, cursor: String::new() };
        let page: serde_json::Value = serde_json::from_slice(&page.to_json()).unwrap();
        assert_eq!(page["messages"][0]["body"], "\u{fffd}");
    }

    #[test]
    fn a_page_is_written_exactly_as_serde_would() {
        let all: Vec<_> = (0..=u8::MAX).map(message).collect();
        let elsewhere = MessageView { chat: "other".parse().unwrap(), ..message(1) };
        for messages in [&all[..0], &all[1..2], &all, &[message(1), elsewhere, message(1)]] {
            let page = Page { messages, has_older: true, has_newer: false, cursor: "c-_".into() };
            assert_eq!(page.to_json(), serde_json::to_string(&page).unwrap());
        }
    }
}
