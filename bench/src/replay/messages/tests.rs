//! Logs as people save them, and the calls that they turn into.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::json;

use super::{Log, check, play};
use crate::http::mock;
use crate::report::Report;

const ROOM: &str =
    "time,chat,sender,body\n100,tea,ann,hi\n101,tea,bob,yo\n102,tea,ann,so\n103,tea,ann,well\n";

fn parse(text: &str) -> Log {
    Log::parse(text.as_bytes()).unwrap()
}

fn totals(text: &str) -> (usize, usize, u64) {
    let log = parse(text);
    (log.messages(), log.chats.len(), log.unread())
}

fn refusal(text: &str) -> String {
    Log::parse(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn a_repeated_row_is_a_message_of_its_own() {
    assert_eq!(totals("b a 1\nb a 1\n"), (2, 1, 2));
}

#[test]
fn both_directions_are_one_direct_chat_and_a_reply_reads_it() {
    let log = parse("b a 1\nb a 2\na b 3\n");
    assert_eq!(log.chats[0].name, "dm:a,b");
    assert_eq!(log.chats[0].unread(), [("a", 0), ("b", 1)].into());
}

#[test]
fn a_note_to_self_is_never_unread() {
    assert_eq!(totals("a a 1\n"), (1, 1, 0));
}

#[test]
fn names_that_look_alike_stay_apart_and_are_pointed_out() {
    let log = parse("sender,chat\na,tea\na,Tea.\n");
    assert_eq!(log.lookalikes(), Some(("Tea.", "tea")));
    assert_eq!(parse("1 23 5\n12 3 6\n").lookalikes(), None);
}

#[test]
fn the_sample_has_rooms_and_direct_chats() {
    assert_eq!(totals(include_str!("../../../samples/messages.csv")), (16, 5, 13));
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    for text in [
        ROOM.to_owned(),
        format!("\u{feff}{ROOM}"),
        ROOM.replace('\n', "\r\n"),
        ROOM.replace('\n', "\r"),
        ROOM.replace(',', ";"),
        ROOM.replace(',', "\t"),
        ROOM.replace(',', ", "),
        ROOM.replace(',', " "),
        ROOM.replace('\n', ",\n\n,,,\n"),
        ROOM.replace("time,chat,sender", "Time,CHAT, Sender "),
        format!("Messages by sender and chat\n\n{ROOM}"),
    ] {
        assert_eq!(totals(&text), (4, 1, 2), "{text:?}");
    }
}

#[test]
fn a_bad_line_is_named_by_its_number() {
    for (text, message) in [
        ("# log\na b 1\n\na b\n", "line 4: expected 3 fields and found 2"),
        ("a b 1\r\na b soon\r\n", "line 2: the time \"soon\""),
        ("title\nsender,chat,body\na,x,\"1\n2\"\n\n\n,x,3\n", "line 7: the sender is empty"),
        (
            "r1\tlobby\t2016-01-31T09:30:00Z\tu1\tann\tm1\thello\n",
            "line 1: it has 7 columns, and only `sender recipient time` can go without a header",
        ),
        ("sender,chat,body\na,x,\"open\nb,x,lost\n", "line 2: a quote is opened"),
        ("sender,chat,body\na,x,one, two\n", "line 2: expected 3 fields and found 4"),
        ("sender,chat,id\na,x,7\nb,x,7\n", "line 3: id 7 is already used in this chat, on line 2"),
        ("sender,chat,id\na,x,0\n", "line 2: the id \"0\""),
        ("sender;chat;bytes\na;x;12.000\n", "line 2: bytes \"12.000\""),
        ("sender;chat\nc;dm:a,b\n", "line 2: \"dm:a,b\" is not a direct chat of the sender"),
        ("from,to,when\na,b,1\n", "line 1: \"from,to,when\" is neither"),
        ("sender,chat\n", "the file holds no messages"),
        ("a b 45352.375\n", "the times look like a spreadsheet's day numbers"),
    ] {
        assert!(refusal(text).starts_with(message), "{}", refusal(text));
    }
}

#[tokio::test]
async fn people_join_at_their_first_message_and_read_before_writing() {
    let calls = Arc::new(Mutex::new(Vec::new()));
    let seen = calls.clone();
    let target = mock::serve(move |request| {
        if request.method == "GET" {
            return (404, json!({}));
        }
        let path = request.path.replace("/v1/chats/", "");
        seen.lock().push(format!("{} {path} {}", request.method, request.key.unwrap_or_default()));
        (200, request.body)
    })
    .await;
    play::play(&parse(ROOM), &target, 2, &mut Report::default()).await.unwrap();
    let expected = [
        "PUT tea ",
        "PUT tea/members/ann ",
        "POST tea/messages replay-2",
        "PUT tea/members/bob ",
        "POST tea/messages replay-3",
        "POST tea/read ",
        "POST tea/messages replay-4",
        "POST tea/messages replay-5",
    ];
    assert_eq!(*calls.lock(), expected);
}

#[tokio::test]
async fn a_chat_that_holds_messages_is_not_played_into() {
    let target = mock::serve(|_| (200, json!({"message_count": 4}))).await;
    let error = play::play(&parse(ROOM), &target, 1, &mut Report::default()).await.unwrap_err();
    assert!(error.to_string().contains("already holds messages"), "{error}");
}

#[tokio::test]
async fn a_count_that_differs_fails_the_check_and_is_named() {
    let target = mock::serve(|_| (200, json!({"message_count": 4, "unread": 0}))).await;
    let mut report = Report::default();
    check::check(&parse(ROOM), &target, 2, Duration::ZERO, &mut report).await.unwrap();
    assert!(!report.passed());
    assert_eq!(report.checks[0].detail, "1 of 3 differ: \"bob\" has 0 unread in \"tea\", not 2");
}
