//! A shop's own system, for the built-in worker to post to.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde_json::Value;

#[derive(Clone)]
pub struct Post {
    /// By name in lower case.
    pub headers: HashMap<String, String>,
    pub body: Value,
    pub at: Instant,
}

/// Answers the nth post of a request with the nth status in its `meta`, by default 200. For a
/// status of 0 it hangs up. `[status, seconds]` also sends `Retry-After`.
pub struct Backend {
    pub url: String,
    posts: Arc<Mutex<Vec<Post>>>,
}

impl Backend {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/orders", listener.local_addr().unwrap());
        let backend = Self { url, posts: Arc::default() };
        let posts = backend.posts.clone();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|stream| drop(answer(&stream, &posts)))
        });
        backend
    }

    pub fn posts_of(&self, request: &Value) -> Vec<Post> {
        let posts = self.posts.lock().unwrap();
        posts.iter().filter(|post| post.body["id"] == request["id"]).cloned().collect()
    }
}

fn answer(mut stream: &TcpStream, posts: &Mutex<Vec<Post>>) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().skip(1).map_while(Result::ok);
    let headers: HashMap<_, _> = lines
        .map_while(|line| {
            line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()))
        })
        .collect();
    let length = headers.get("content-length").and_then(|length| length.parse().ok());
    let body: Value = serde_json::from_reader(reader.take(length.unwrap_or(0)))?;

    let mut posts = posts.lock().unwrap();
    let earlier = posts.iter().filter(|post| post.body["id"] == body["id"]).count();
    let answer = &body["meta"][earlier];
    let status = answer.as_u64().or(answer[0].as_u64()).unwrap_or(200);
    let retry_after = answer[1].as_u64().map(|seconds| format!("\r\nRetry-After: {seconds}"));
    posts.push(Post { headers, body, at: Instant::now() });
    if status == 0 {
        return Ok(());
    }
    let reply = format!(r#"{{"said":{status}}}"#);
    let head =
        format!("HTTP/1.1 {status} Said\r\nConnection: close\r\nContent-Length: {}", reply.len());
    let retry_after = retry_after.unwrap_or_default();
    stream.write_all(format!("{head}{retry_after}\r\n\r\n{reply}").as_bytes())
}
