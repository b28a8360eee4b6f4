//! What status and `/readyz` tell an operator.

use serde_json::{Value, json};

use crate::harness::{Api, Dev, assert_names, each, eventually, success, text};

const FOR_CARTS: &str = "/readyz?for=carts";

#[track_caller]
fn await_carts(api: &Api, deciding: bool, in_sync: bool) {
    let carts = json!({"deciding": deciding, "in_sync": in_sync, "witness": "none"});
    eventually(&format!("carts are {carts}"), || api.status()["carts"] == carts);
}

#[test]
fn status_and_readiness_follow_the_way_to_the_cart_home() {
    let mut dev = Dev::pair(&[]);
    await_carts(&dev.tokyo, true, true);
    await_carts(&dev.osaka, false, true);
    eventually("Osaka is ready for carts", || dev.osaka.get(FOR_CARTS).status == 200);
    eventually("Tokyo sees Osaka as that sees itself", || {
        let peer = dev.tokyo.get("/v1/admin/peer").ok();
        peer["carts"]["in_sync"] == true && peer["carts_unserved"].is_null()
    });
    assert_eq!(each(&dev.tokyo.status()["shards"], "slots"), json!([[0, 2047], [2048, 4095]]));
    dev.osaka.get("/readyz?for=chats").invalid("carts");

    dev.cut();
    await_carts(&dev.tokyo, true, false);
    await_carts(&dev.osaka, false, false);
    let problem = dev.osaka.get(FOR_CARTS).refused(503, "home_unreachable");
    assert_names(text(&problem["detail"]), "cannot reach a cart home");
    assert_names(&success(&mut dev.osaka.command(&["status"])), "not served, standby not in sync");
    dev.osaka.get("/readyz").ok();
    dev.tokyo.get(FOR_CARTS).ok();

    // The cut outlasts a restart, so Tokyo cannot learn that Osaka has not taken over.
    dev.restart();
    eventually("Tokyo serves chats", || dev.tokyo.is_ready());
    let problem = dev.tokyo.get(FOR_CARTS).refused(503, "home_unreachable");
    assert_names(text(&problem["detail"]), "cannot know that it is still the cart home");
}

#[test]
fn status_counts_what_the_lists_of_doubts_and_conflicts_hold() {
    let mut dev = Dev::pair(&[]);
    let counts = |api: &Api| ["in_doubt", "conflicts"].map(|count| api.status()[count].clone());
    let await_counts = |api: &Api, expected: [u64; 2]| {
        eventually(&format!("the counts are {expected:?}"), || counts(api) == expected);
    };
    dev.tokyo.stock("ticket", json!({"executor": "external"}));
    let order = |user| {
        let request = json!({"user": user, "item": "ticket", "timeout_seconds": 600});
        dev.tokyo.post("/v1/cart/requests", request).ok()
    };
    let abandoned = order("a");
    dev.tokyo.waiting().post("/v1/cart/claims", json!({"lease_seconds": 0.01})).ok();
    order("b");
    await_counts(&dev.osaka, [1, 0]);
    dev.tokyo.await_same_data(&dev.osaka);

    dev.cut();
    for (api, body) in [(&dev.tokyo, "one"), (&dev.osaka, "other")] {
        for id in [1, 2] {
            let message = json!({"sender": "a", "id": id, "body": body});
            api.post("/v1/chats/dm:a,b/messages", message).ok();
        }
    }
    success(&mut dev.osaka.command(&["failover", "--to", "osaka", "--force"]));
    assert_eq!(counts(&dev.osaka), [2, 0]);
    dev.heal();
    await_counts(&dev.tokyo, [2, 2]);

    let listed: Value = dev.tokyo.get("/v1/admin/conflicts").ok();
    dev.tokyo.delete(&format!("/v1/admin/conflicts/{}", text(&listed["conflicts"][0]["id"]))).ok();
    dev.osaka.step(&abandoned, "transitions", json!({"to": "failed"})).ok();
    await_counts(&dev.osaka, [1, 1]);
    dev.restart();
    dev.await_pair();
    await_counts(&dev.tokyo, [1, 1]);
    assert_names(&success(&mut dev.tokyo.command(&["status"])), "in doubt    1\nconflicts   1\n");
}
