//! What the README and `examples/` tell a new user to run.

#[path = "../../examples/chat/conversation.rs"]
mod conversation;

use std::io::{BufRead, BufReader, Write, pipe};

use serde_json::json;

use crate::harness::{Dev, eventually, text};

/// Splits a line as a shell would, up to a comment or a pipe.
fn words(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    for letter in line.chars() {
        match (quote, letter) {
            (Some(open), _) if letter == open => quote = None,
            (None, '\'' | '"') => quote = Some(letter),
            (None, '#' | '|') if word.is_none() => break,
            (None, ' ') => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    words
}

fn curl(dev: &Dev, line: &str) {
    let (mut method, mut body, mut url, mut headers) = (None, None, String::new(), Vec::new());
    let mut words = words(line).into_iter().skip(1);
    while let Some(word) = words.next() {
        match &*word {
            "-X" => method = words.next(),
            "-d" | "--json" => body = words.next(),
            "-H" => headers.extend(words.next()),
            "-s" | "-i" | "-N" => {}
            flag if flag.starts_with('-') => panic!("this test does not know curl's {flag}"),
            _ => url = word,
        }
    }
    let (host, path) = url.trim_start_matches("http://").split_once('/').unwrap();
    let api = match host {
        "localhost:7700" | "127.0.0.1:7700" => dev.tokyo.clone(),
        "localhost:7701" | "127.0.0.1:7701" => dev.osaka.clone(),
        _ => panic!("{line} does not call `kidoku dev`"),
    };
    let headers = headers.iter().map(|header| header.split_once(':').unwrap());
    let api = headers.fold(api, |api, (name, value)| api.with(name, value.trim()));
    let method = method.as_deref().unwrap_or(if body.is_some() { "POST" } else { "GET" });
    let response = api.open(method, &format!("/{path}"), &body.unwrap_or_default()).unwrap();
    assert!(response.status().is_success(), "{line}: {:?}", response.into_body().read_to_string());
}

fn curls(text: &str) -> Vec<&str> {
    text.lines().map(str::trim).filter(|line| line.starts_with("curl ")).collect()
}

#[test]
fn the_curl_lines_of_the_readme_and_the_guides_work() {
    let dev = Dev::pair(&[]);
    for page in ["README.md", "docs/messenger.md", "docs/sale.md"] {
        let text =
            std::fs::read_to_string(format!("{}/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
        let script = blocks.collect::<String>().replace("\\\n", " ");
        assert!(!curls(&script).is_empty(), "{page}");
        curls(&script).into_iter().for_each(|line| curl(&dev, line));
    }
}

/// Each client's own tests run these files.
#[test]
fn the_readme_shows_the_clients_examples_as_they_are() {
    let readme = include_str!("../../README.md");
    assert!(readme.contains(include_str!("../../clients/python/examples/chat.py")));
    assert!(readme.contains(include_str!("../../clients/typescript/examples/checkout.ts")));
}

#[test]
fn the_curl_lines_that_dev_prints_work() {
    let dev = Dev::shared();
    let greeting = dev
        .process
        .log()
        .replace(&dev.tokyo.url, "localhost:7700")
        .replace(&dev.osaka.url, "localhost:7701");
    curls(&greeting).into_iter().for_each(|line| curl(dev, line));
    assert_eq!(dev.osaka.global().chat("dm:alice,bob").unread("bob"), 1);
}

#[test]
fn the_example_chats_across_datacenters() {
    let Dev { tokyo, osaka, .. } = Dev::shared();
    let chat = tokyo.chat("dm:hana,ken");
    chat.send("hana", [1]);
    let ((input, mut keyboard), (screen, output)) = (pipe().unwrap(), pipe().unwrap());
    let ken = conversation::Conversation::new(&osaka.url, "ken", "hana");
    let running = std::thread::spawn(move || ken.run(BufReader::new(input), output));
    let mut screen = BufReader::new(screen).lines().map(Result::unwrap);
    let mut shows =
        |line: &str| assert!(screen.any(|shown| shown == line), "{line:?} was not shown");

    shows("hana: text 1");
    eventually("Ken has read it", || chat.unread("ken") == 0);
    writeln!(keyboard, "hello").unwrap();
    shows("ken: hello");
    eventually("Hana has it", || chat.unread("hana") == 1);
    chat.read("hana", None);
    shows("(read by hana)");
    writeln!(keyboard, "/react 👍").unwrap();
    shows("ken: hello [👍 1]");
    tokyo.group("ken-and-co", &["hana", "ken"]).send("hana", [1]);
    shows("(1 unread in ken-and-co)");
    let newest = text(&chat.get("")["last_message"]["id"]).parse::<u64>().unwrap();
    chat.fill(json!({"sender": "hana", "body": "more"}), newest + 1..newest + 30);
    chat.send("hana", [newest + 30]);
    shows(&format!("hana: text {}", newest + 30));
    drop(keyboard);
    running.join().unwrap().unwrap();
}
