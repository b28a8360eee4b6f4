//! Keys, HTTPS, HTTP/2, and what a proxy without keys refuses.

use std::fs;
use std::io::{BufRead, BufReader};

use bytes::Bytes;
use http_body_util::Empty;
use hyper_util::client::legacy::Client;
use hyper_util::rt::TokioExecutor;
use serde_json::json;

use crate::harness::{
    Api, Cluster, Dev, assert_names, each, eventually, kidoku, refusal, run, success, text,
};

fn bearing(api: &Api, key: &str) -> Api {
    api.with("Authorization", &format!("Bearer {key}"))
}

#[test]
fn the_app_key_opens_everything_but_admin_also_in_a_batch() {
    let dev = Dev::single(&["auth.app_key=app-secret", "auth.admin_key=admin-secret"]);
    let (app, admin) = (bearing(&dev.tokyo, "app-secret"), bearing(&dev.tokyo, "admin-secret"));
    dev.tokyo.get("/healthz").ok();
    for path in ["/v1/items", "/v1/events", "/metrics", "/openapi.json", "/v1/admin/status"] {
        dev.tokyo.get(path).refused(401, "unauthorized");
        bearing(&dev.tokyo, "app-secre").get(path).refused(401, "unauthorized");
    }
    app.get("/v1/admin/status").refused(403, "forbidden");
    let calls =
        ["/v1/items", "/v1/admin/blocks"].map(|path| json!({"method": "GET", "path": path}));
    assert_eq!(each(&app.batch(calls.clone()), "status"), json!([200, 403]));
    assert_eq!(each(&admin.batch(calls), "status"), json!([200, 200]));
    success(&mut dev.tokyo.command(&["status", "--key", "admin-secret"]));
    assert_names(&refusal(&mut dev.tokyo.command(&["status"])), "--key");
    assert!(!dev.process.log().contains("secret"));
}

#[test]
fn each_key_opens_its_own_routes_as_the_description_says() {
    let kinds = ["metrics", "read", "app", "admin"];
    let settings = kinds.map(|kind| format!("auth.{kind}_key={kind}-secret"));
    let dev = Dev::single(&settings.each_ref().map(String::as_str));
    let callers = kinds.map(|kind| bearing(&dev.tokyo, &format!("{kind}-secret")));
    eventually("every shard answers", || dev.tokyo.is_ready());
    let description = callers[1].get("/openapi.json").ok();
    for (method, path, weakest) in [
        ("GET", "/metrics", 0),
        ("GET", "/v1/items", 1),
        ("GET", "/v1/events", 1),
        ("GET", "/v1/insights/bots", 1),
        ("POST", "/v1/cart/claims", 2),
        ("POST", "/v1/batch", 2),
        ("GET", "/v1/admin/backup", 3),
    ] {
        let described = text(&description["paths"][path][method.to_lowercase()]["description"]);
        let described = described.lines().last().unwrap();
        for (rank, caller) in callers.iter().enumerate() {
            let body = if path == "/v1/batch" { r#"{"requests": []}"# } else { "{}" };
            let status = caller.open(method, path, body).unwrap().status();
            assert_eq!(status, if rank < weakest { 403 } else { 200 }, "{path}, {}", kinds[rank]);
            assert_eq!(described.contains(kinds[rank]), rank >= weakest, "{described}");
        }
    }
}

#[test]
fn key_files_are_reread_and_a_stream_ends_with_its_key() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 1");
    cluster.edit_file(|text| text + "[auth]\nread_key_file = 'read'\nadmin_key_file = 'admin'\n");
    // A node has no use for them.
    cluster.start(&["tokyo-node0"]);
    let (read, admin) = (cluster.path("read"), cluster.path("admin"));
    fs::write(&read, "\u{feff} old-secret \r\n\nnew-secret\n").unwrap();
    fs::write(&admin, "admin-secret\n").unwrap();
    cluster.start(&["tokyo-proxy0"]);
    let (api, proxy) = (cluster.proxy(0), &cluster.processes["tokyo-proxy0"]);
    let opens = |key| bearing(&api, key).get("/v1/items").status == 200;
    let stream = |key| bearing(&api, key).open("GET", "/v1/events", "").unwrap().into_body();
    let (mut old_stream, new_stream) = (stream("old-secret"), stream("new-secret"));
    success(api.command(&["status"]).arg("--key-file").arg(&admin));

    for (content, cause) in
        [("\n", "is empty"), ("a secret", "spaces"), ("admin-secret", "share a key")]
    {
        fs::write(&read, content).unwrap();
        proxy.signal("HUP");
        eventually("it complains", || proxy.log().contains(cause));
        assert!(opens("old-secret"));
        let refused = refusal(&mut cluster.command(&["serve", "tokyo-proxy0"]));
        assert_names(&refused, cause);
        assert_names(&refused, "`auth.read_key_file`");
    }
    let both = ["serve", "tokyo-proxy0", "--set", "auth.admin_key=other"];
    assert_names(&refusal(&mut cluster.command(&both)), "both set");

    fs::write(&read, "new-secret").unwrap();
    proxy.signal("HUP");
    old_stream.read_to_string().unwrap();
    assert!(opens("new-secret") && !opens("old-secret"));
    bearing(&api, "admin-secret").chat("dm:a,b").send("a", [1]);
    let mut lines = BufReader::new(new_stream.into_reader()).lines();
    assert!(lines.any(|line| line.unwrap().contains("dm:a,b")));
    assert!(!proxy.log().contains("secret"), "a key reached the log");
}

#[test]
fn sighup_replaces_keys_unless_the_file_is_wrong() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 1");
    cluster.edit_file(|text| text + "[auth]\napp_key = \"old-secret\"\n");
    cluster.start(&["tokyo-node0", "tokyo-proxy0"]);
    let (api, proxy) = (cluster.proxy(0), &cluster.processes["tokyo-proxy0"]);
    let opens = |key| bearing(&api, key).get("/v1/items").status == 200;

    cluster.edit_file(|text| text.replace("\"old-secret\"", "[\"new-secret\", \"spare\""));
    proxy.signal("HUP");
    eventually("it complains", || proxy.log().contains("kept the old"));
    assert!(opens("old-secret"));

    cluster.edit_file(|text| text.replace("\"spare\"", "\"spare\"]"));
    proxy.signal("HUP");
    eventually("the new keys work", || opens("new-secret") && opens("spare"));
    assert!(!opens("old-secret"));
    assert!(!proxy.log().contains("secret"), "a key reached the log");
}

#[test]
fn sighup_never_drops_all_keys_or_https() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 1");
    let plain = fs::read_to_string(cluster.path("cluster.toml")).unwrap();
    let https = "[proxy.tls]\ncert = 'certs/tokyo-proxy0.pem'\nkey = 'certs/tokyo-proxy0.key'\n";
    for (table, protection) in [("[proxy.tls]", https), ("[auth]", "[auth]\napp_key = 'secret'\n")]
    {
        cluster.edit_file(|_| format!("{plain}{protection}"));
        cluster.start(&["tokyo-proxy0"]);
        cluster.edit_file(|_| plain.clone());
        let proxy = &cluster.processes["tokyo-proxy0"];
        proxy.signal("HUP");
        eventually("it complains", || proxy.log().contains(table));
        let reply = Api::new(cluster.ports.base).attempt("GET", "/openapi.json", "");
        assert_eq!(reply.ok().map(|reply| reply.status), (table == "[auth]").then_some(401));
        cluster.kill("tokyo-proxy0");
    }
}

#[test]
fn https_takes_up_a_new_certificate_on_sighup() {
    let folder = tempfile::tempdir().unwrap();
    let (cert, key) = (folder.path().join("cert.pem"), folder.path().join("key.pem"));
    let issue = || {
        let issued = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        fs::write(&cert, issued.cert.pem()).unwrap();
        fs::write(&key, issued.signing_key.serialize_pem()).unwrap();
    };
    issue();
    let dev = Dev::single(&[
        &format!("proxy.tls.cert={}", cert.display()),
        &format!("proxy.tls.key={}", key.display()),
    ]);
    let url = dev.tokyo.url.replace("http", "https");
    let is_trusted = || run(kidoku(&["status", "--url", &url, "--ca"]).arg(&cert)).0;
    assert!(is_trusted() && !dev.tokyo.is_ready());
    assert_names(&refusal(&mut dev.tokyo.command(&["status"])), "use https://");
    issue();
    assert!(!is_trusted());
    dev.process.signal("HUP");
    eventually("the new certificate is served", is_trusted);
}

#[test]
fn http_2_is_spoken() {
    let url = format!("{}/v1/items", Dev::shared().tokyo.url);
    let response = tokio::runtime::Runtime::new().unwrap().block_on(async {
        let client =
            Client::builder(TokioExecutor::new()).http2_only(true).build_http::<Empty<Bytes>>();
        client.get(url.parse().unwrap()).await.unwrap()
    });
    assert_eq!((response.version(), response.status().as_u16()), (http::Version::HTTP_2, 200));
}

#[test]
fn without_keys_other_sites_are_refused() {
    let tokyo = &Dev::shared().tokyo;
    tokyo.with("Origin", &tokyo.url).get("/v1/items").ok();
    for (header, value) in
        [("Origin", "http://shop.invalid"), ("Origin", "null"), ("Host", "shop.invalid")]
    {
        tokyo.with(header, value).get("/v1/items").refused(403, "forbidden");
    }
}

#[test]
fn without_keys_a_proxy_listens_only_on_loopback() {
    let cluster = Cluster::init("--nodes 1");
    // An address for documentation, which no machine has, so nothing opens even if this fails.
    let mut serve =
        cluster.command(&["serve", "tokyo-proxy0", "--set", "proxies[0].http=192.0.2.1:7700"]);
    assert_names(&refusal(&mut serve), "auth.app_key");
}
