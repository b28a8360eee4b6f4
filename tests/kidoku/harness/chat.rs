//! The calls on one chat that most stories are made of.

use serde_json::{Value, json};

use super::{Api, each};

pub struct Chat {
    api: Api,
    path: String,
}

impl Api {
    pub fn chat(&self, name: &str) -> Chat {
        Chat { api: self.clone(), path: format!("/v1/chats/{name}") }
    }

    #[track_caller]
    pub fn group(&self, name: &str, members: &[&str]) -> Chat {
        let chat = self.chat(name);
        self.put(&chat.path, json!({ "members": members })).ok();
        chat
    }
}

impl Chat {
    pub fn path(&self, rest: &str) -> String {
        format!("{}{rest}", self.path)
    }

    #[track_caller]
    pub fn send(&self, sender: &str, ids: impl IntoIterator<Item = u64>) {
        for id in ids {
            let message = json!({ "sender": sender, "id": id, "body": format!("text {id}") });
            self.api.post(&self.path("/messages"), message).is(201);
        }
    }

    /// Sends in batches, for when there are many.
    #[track_caller]
    pub fn fill(&self, message: Value, ids: impl IntoIterator<Item = u64>) {
        for ids in Vec::from_iter(ids).chunks(500) {
            let replies = self.api.batch(ids.iter().map(|id| {
                let mut body = message.clone();
                body["id"] = json!(id);
                json!({ "method": "POST", "path": self.path("/messages"), "body": body })
            }));
            assert_eq!(each(&replies, "status"), json!(vec![201; ids.len()]));
        }
    }

    #[track_caller]
    pub fn unsend(&self, id: u64) {
        self.api.delete(&self.path(&format!("/messages/{id}"))).is(204);
    }

    #[track_caller]
    pub fn read(&self, user: &str, up_to: Option<u64>) -> Value {
        self.api.post(&self.path("/read"), json!({ "user": user, "up_to": up_to })).ok()
    }

    #[track_caller]
    pub fn prefer(&self, user: &str, preferences: Value) -> Value {
        self.api.patch(&self.path(&format!("/members/{user}")), preferences).ok()
    }

    #[track_caller]
    pub fn get(&self, rest: &str) -> Value {
        self.api.get(&self.path(rest)).ok()
    }

    #[track_caller]
    pub fn unread(&self, user: &str) -> u64 {
        self.get(&format!("/members/{user}"))["unread"].as_u64().unwrap()
    }

    /// The ids on the page that `query` asks for.
    #[track_caller]
    pub fn ids(&self, query: &str) -> Vec<u64> {
        let page = self.get(&format!("/messages?{query}"));
        let messages = page["messages"].as_array().unwrap().iter();
        messages.map(|message| super::text(&message["id"]).parse().unwrap()).collect()
    }
}
