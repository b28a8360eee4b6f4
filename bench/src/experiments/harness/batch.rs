//! Many calls in one request, which is how the experiments fill a server in little time.

use std::fmt::{Display, Write};
use std::ops::Range;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::Failure;
use crate::http::{Call, Connection, Target};
use crate::load::each;

pub const BODY_BYTES: usize = 100;
const CALLS: usize = 1_000;
/// Enough that the proxy, the node and the disk each have a batch to work on.
const CONNECTIONS: usize = 4;

/// Random, so that compression does not flatter the bytes on disk.
static TEXT: LazyLock<String> = LazyLock::new(|| {
    let mut random = fastrand::Rng::with_seed(1);
    std::iter::repeat_with(|| random.alphanumeric()).take(1 << 20).collect()
});

#[derive(Default)]
pub struct Batch {
    requests: String,
    calls: usize,
}

#[derive(Deserialize)]
struct Responses<B> {
    responses: Vec<Response<B>>,
}

#[derive(Deserialize)]
struct Response<B> {
    status: u16,
    body: Option<B>,
}

/// The part of a reply that a fill keeps.
#[derive(Deserialize)]
struct Made<'a> {
    id: Option<&'a str>,
}

/// The text of a message. It needs no escaping.
pub fn text() -> &'static str {
    let start = fastrand::usize(..TEXT.len() - BODY_BYTES);
    &TEXT[start..start + BODY_BYTES]
}

impl Batch {
    pub fn push(&mut self, method: &str, path: impl Display, body: impl Display) {
        let comma = if self.calls == 0 { "" } else { "," };
        // Writing to a string cannot fail.
        let _ = write!(
            self.requests,
            r#"{comma}{{"method":"{method}","path":"{path}","body":{body}}}"#
        );
        self.calls += 1;
    }

    pub fn send(&mut self, chat: impl Display, sender: impl Display) {
        let body = format_args!(r#"{{"sender":"{sender}","body":"{}"}}"#, text());
        self.push("POST", format_args!("/v1/chats/{chat}/messages"), body);
    }

    pub fn unsend(&mut self, chat: &str, id: u64) {
        self.push("DELETE", format_args!("/v1/chats/{chat}/messages/{id}"), "null");
    }

    /// Every call must succeed. Returns the ids of the messages in the replies.
    pub async fn submit(self, connection: &mut Connection) -> Result<Vec<u64>, Failure> {
        let body = format!(r#"{{"requests":[{}]}}"#, self.requests);
        let reply = connection.call(Call::post("/v1/batch", &body)).await?;
        let Responses::<Made<'_>> { responses } = reply.json()?;
        if responses.len() != self.calls {
            let (got, asked) = (responses.len(), self.calls);
            return Err(Failure::Wrong(format!("{got} replies to a batch of {asked}")));
        }
        if let Some(at) = responses.iter().position(|response| response.status >= 300) {
            let failed = &reply.json::<serde_json::Value>()?["responses"][at];
            return Err(Failure::Error(format!("inside a batch: {failed}")));
        }
        Ok(responses.into_iter().filter_map(|made| made.body?.id?.parse().ok()).collect())
    }
}

/// Makes one call for each number. Returns the ids of the messages in the replies, ascending.
pub async fn fill(
    title: &str,
    target: &Target,
    numbers: Range<usize>,
    add: impl Fn(&mut Batch, usize),
) -> Result<Vec<u64>> {
    let (end, mut connections) = (numbers.end, target.connections(CONNECTIONS));
    let made = each(title, &mut connections, numbers.step_by(CALLS), async |connection, first| {
        let mut batch = Batch::default();
        (first..end.min(first + CALLS)).for_each(|number| add(&mut batch, number));
        Ok(batch.submit(connection).await?)
    });
    let mut ids = made.await.with_context(|| format!("while {title}"))?.concat();
    ids.sort_unstable();
    Ok(ids)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::http::mock;

    #[tokio::test]
    async fn a_call_that_fails_inside_a_batch_fails_the_fill() {
        let failed = json!({"responses": [{"status": 503, "body": {"code": "unavailable"}}]});
        let target = mock::serve(move |_| (200, failed.clone())).await;
        let error = fill("", &target, 0..1, |batch, _| batch.send("dm:a,b", "a")).await;
        assert!(format!("{:#}", error.unwrap_err()).contains("unavailable"));
    }
}
