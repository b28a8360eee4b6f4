//! Replies as a story shows them: only what is not zero or absent.

use kidoku_model::cart::{CartEvent, ItemView, Lane, RequestView};
use kidoku_model::conflict::ConflictKind;
use kidoku_model::{Json, Refusal, Reply, Uid};

use super::Names;

fn list<T>(rows: &[T], show: impl Fn(&T) -> String) -> String {
    let lines: Vec<_> = rows.iter().map(show).collect();
    if lines.is_empty() { "none".to_owned() } else { lines.join("\n") }
}

fn item(item: &ItemView) -> String {
    let counts = [
        ("stock", item.stock),
        ("available", item.available),
        ("held", item.held),
        ("sold", item.sold),
        ("shipped", item.shipped),
        ("oversold", item.oversold),
        ("queued", item.queued),
    ];
    let mut words = vec![item.item.to_string()];
    words
        .extend(counts.iter().filter(|it| it.1 > 0).map(|(name, count)| format!("{name}={count}")));
    words.extend((item.lane == Lane::Hot).then(|| "hot".to_owned()));
    words.join(" ")
}

impl Names {
    fn name(&self, id: Uid) -> &str {
        self.ids.iter().find(|(_, named)| **named == id).map_or("someone", |(name, _)| name)
    }

    fn request(&self, request: &RequestView) -> String {
        let mut words = vec![self.name(request.id).to_owned(), format!("{:?}", request.status)];
        words.extend(request.hold.map(|hold| format!("{hold:?}")));
        words.extend(request.reason.as_ref().map(|reason| reason.to_string()));
        let counts = [
            ("shipped", request.shipped),
            ("returned", request.returned),
            ("ahead", request.ahead),
        ];
        for (name, count) in counts {
            words.extend(count.filter(|it| *it > 0).map(|count| format!("{name}={count}")));
        }
        words.extend(request.order.as_ref().map(|order| format!("order={}", &**order)));
        words.extend(request.user.is_none().then(|| "nameless".to_owned()));
        words.extend((request.lane == Lane::Hot).then(|| "hot".to_owned()));
        words.extend(request.claim.as_ref().map(|_| "with a claim".to_owned()));
        words.join(" ")
    }

    pub fn events(&self, events: &[CartEvent]) -> String {
        list(events, |event| {
            let about = event.request.map_or(&*event.item, |id| self.name(id));
            let order = event.order.as_ref().map(|order| format!(" order={}", &**order));
            let units = event.quantity.or(event.stock).unwrap();
            format!("{about} {:?} {units}{}", event.kind, order.unwrap_or_default())
        })
    }

    /// The request that a refusal carries, as JSON.
    fn refused(&self, request: &Json) -> String {
        let request: serde_json::Value = serde_json::from_str(request.as_str()).unwrap();
        let variant = |field: &str| {
            let words = request[field].as_str()?.split('_');
            Some(words.map(|word| word[..1].to_uppercase() + &word[1..]).collect::<String>())
        };
        let name = self.name(request["id"].as_str().unwrap().parse().unwrap()).to_owned();
        let words = [Some(name), variant("status"), variant("hold")];
        words.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    pub fn outcome(&self, outcome: &Result<Reply, Refusal>) -> String {
        match outcome {
            Ok(Reply::Done) => "done".to_owned(),
            Ok(Reply::Item(view)) => item(view),
            Ok(Reply::Items(listing)) => list(&listing.rows, item),
            Ok(Reply::Registered(request)) => format!("new: {}", self.request(request)),
            Ok(Reply::Request(request)) => self.request(request),
            Ok(Reply::Requests(listing)) => list(&listing.rows, |it| self.request(it)),
            Ok(Reply::Claimed(claimed)) => {
                let next = claimed.next_in.map(|wait| format!(" (next in {} ms)", wait.0 / 1_000));
                let next = next.filter(|_| claimed.requests.is_empty());
                list(&claimed.requests, |it| self.request(it)) + &next.unwrap_or_default()
            }
            Ok(Reply::Cart(listing)) => list(&listing.rows, |line| {
                format!("{} holds {} of {}", self.name(line.request), line.quantity, &*line.item)
            }),
            Ok(Reply::Conflicts(listing)) => list(&listing.rows, |conflict| match &conflict.kind {
                ConflictKind::RequestRanTwice { request, outcomes, .. } => {
                    format!("RequestRanTwice: {} {outcomes:?}", self.name(*request))
                }
                ConflictKind::RequestSettledTwice { request, user, outcomes, .. } => {
                    let nameless = if user.is_none() { " nameless" } else { "" };
                    format!("RequestSettledTwice: {} {outcomes:?}{nameless}", self.name(*request))
                }
                other => format!("{other:?}"),
            }),
            Ok(other) => panic!("{other:?} is not about carts"),
            Err(refusal) => {
                let request = match refusal.shown.as_deref() {
                    Some(kidoku_model::Shown::Request(it)) => {
                        Some(format!(" ({})", self.refused(it)))
                    }
                    _ => None,
                };
                let wait = refusal.retry_after.map(|wait| format!(" (for {} ms)", wait.0 / 1_000));
                format!("refused: {:?}{}", refusal.code, request.or(wait).unwrap_or_default())
            }
        }
    }
}
