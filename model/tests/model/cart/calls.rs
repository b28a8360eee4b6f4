//! Short ways to write a cart's commands and queries.

use kidoku_model::cart::{
    CartCommand, CartEvent, CartQuery, Claim, ItemView, NewRequest, RequestView, Status, Transition,
};
use kidoku_model::conflict::ConflictKind;
use kidoku_model::{Command, Entry, Kind, Name, Query, Refusal, Reply, Span, Uid};

use crate::chat::calls::user;
use crate::site::Site;

pub fn name(text: &str) -> Name {
    text.parse().unwrap()
}

pub fn order(buyer: &str, item: &str, key: &[u8]) -> NewRequest {
    let (user, item) = (user(buyer), name(item));
    let id = NewRequest::id(&user, &item, key);
    NewRequest {
        id,
        user,
        item,
        quantity: 1,
        timeout: Span::seconds(10),
        meta: None,
        blocked_for: None,
        source: None,
        seed: 0,
    }
}

pub fn claim(limit: u16) -> Claim {
    Claim { lane: None, limit, lease: Span::seconds(30), key: None, seed: 0 }
}

pub fn transition(to: Status) -> Transition {
    let (claim, result, reason, key) = Default::default();
    Transition {
        to,
        claim,
        result,
        reason,
        lease: Span::seconds(30),
        key,
        seed: 0,
        is_admin: false,
    }
}

impl Site {
    pub fn cart(&mut self, command: CartCommand) -> Result<Reply, Refusal> {
        self.run(&Command::Cart(command))
    }

    pub fn item(&self, item: &str) -> Option<ItemView> {
        match self.ask(&Query::Cart(CartQuery::Item(name(item)))) {
            Ok(Reply::Item(item)) => Some(item),
            _ => None,
        }
    }

    pub fn request(&self, id: Uid) -> RequestView {
        let Ok(Reply::Request(request)) = self.ask(&Query::Cart(CartQuery::Request(id))) else {
            panic!()
        };
        request
    }

    /// What a stream here would send, from this entry of the log on.
    pub fn cart_events(&self, from: usize) -> Vec<CartEvent> {
        let records = self.log[from..].iter().flat_map(Entry::records).map(Result::unwrap);
        let facts = records.filter(|it| it.kind != Kind::Note).map(|it| it.fact().unwrap());
        facts.filter_map(|fact| fact.cart_event()).collect()
    }

    /// Oldest first.
    pub fn requests(&self, item: &str) -> Vec<RequestView> {
        let query =
            CartQuery::Requests { item: Some(name(item)), status: None, after: None, limit: 1_000 };
        let Ok(Reply::Requests(listing)) = self.ask(&Query::Cart(query)) else { panic!() };
        listing.rows
    }

    pub fn conflicts(&self) -> Vec<ConflictKind> {
        let query = Query::Conflicts { after: None, limit: 1_000 };
        let Ok(Reply::Conflicts(listing)) = self.ask(&query) else { panic!() };
        listing.rows.into_iter().map(|conflict| conflict.kind).collect()
    }

    /// All that a caller can learn about these items and buyers.
    pub fn cart_answers(&self, items: &[&str], buyers: &[&str]) -> Vec<Result<Reply, Refusal>> {
        let (after, limit) = (None, 1_000);
        let mut queries = vec![CartQuery::Items { lane: None, after: None, limit }];
        let lists = items.iter().map(|item| Some(name(item))).chain([None]);
        queries.extend(lists.map(|item| CartQuery::Requests { item, status: None, after, limit }));
        queries.extend(buyers.iter().map(|it| CartQuery::Cart { user: user(it), after, limit }));
        queries.extend(buyers.iter().map(|it| CartQuery::UserRequests {
            user: user(it),
            after,
            limit,
        }));
        let conflicts = Query::Conflicts { after: None, limit };
        queries.into_iter().map(Query::Cart).chain([conflicts]).map(|it| self.ask(&it)).collect()
    }
}
