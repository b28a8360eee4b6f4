//! An erasure needs no one proxy.

use std::time::Duration;

use http::Method;
use kidoku_model::{Command, ShardId};
use tokio::time::{sleep, timeout};

use super::harness::{call, default_options, field, proxy};
use super::shard::replicas;

#[tokio::test(start_paused = true)]
async fn erasure_that_its_proxy_only_began_finishes_by_itself() {
    let proxy = proxy(&replicas(1, false), Duration::ZERO);
    let options = || default_options(&proxy);
    let send = r#"{"sender": "a"}"#;
    call(&proxy, Method::POST, "/v1/chats/dm:a,b/messages", send, &options()).await.unwrap();
    let count = async || {
        let chat = call(&proxy, Method::GET, "/v1/chats/dm:a,b", "", &options()).await.unwrap();
        field(&chat, "message_count")
    };
    let begin = Command::Erase("a".parse().unwrap());
    proxy.writer.write_one(ShardId::WHOLE, begin, &options()).await.unwrap();
    assert_eq!(count().await, 1);
    let erased = async {
        while count().await != 0 {
            sleep(Duration::from_millis(100)).await;
        }
    };
    timeout(Duration::from_secs(10), erased).await.unwrap();
}
