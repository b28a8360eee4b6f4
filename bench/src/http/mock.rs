//! A scripted HTTP server on loopback, so tests can give the client answers that are wrong.

use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::Value;
use tokio::net::TcpListener;

use super::Target;
use super::socket::Socket;

pub struct Request {
    pub method: String,
    pub path: String,
    pub key: Option<String>,
    pub body: Value,
}

pub async fn serve(mut answer: impl FnMut(Request) -> (u16, Value) + Send + 'static) -> Target {
    serve_raw(move |request| {
        let (status, body) = answer(request);
        let body = body.to_string();
        format!("HTTP/1.1 {status} X\r\ncontent-length: {}\r\n\r\n{body}", body.len())
    })
    .await
}

pub async fn serve_raw(answer: impl FnMut(Request) -> String + Send + 'static) -> Target {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let target = Target::new(&listener.local_addr().unwrap().to_string(), None).unwrap();
    let answer = Arc::new(Mutex::new(answer));
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (mut socket, answer) = (Socket::new(stream).unwrap(), answer.clone());
            tokio::spawn(async move {
                while let Some(request) = read(&mut socket).await {
                    let reply = answer.lock()(request);
                    socket.write(reply.as_bytes()).await.unwrap();
                }
            });
        }
    });
    target
}

async fn read(socket: &mut Socket) -> Option<Request> {
    let size = loop {
        socket.fill().await.ok()?;
        if let Some(at) = socket.input.windows(4).position(|bytes| bytes == b"\r\n\r\n") {
            break at + 4;
        }
    };
    let head = String::from_utf8(socket.input.split_to(size).to_vec()).unwrap();
    let header = |name| head.lines().find_map(|line| line.strip_prefix(name));
    let length = header("content-length: ").map_or(0, |digits| digits.parse().unwrap());
    socket.fill_to(length).await.ok()?;
    let mut words = head.split(' ').map(str::to_owned);
    Some(Request {
        method: words.next()?,
        path: words.next()?,
        key: header("idempotency-key: ").map(str::to_owned),
        body: serde_json::from_slice(&socket.input.split_to(length)).unwrap_or_default(),
    })
}
