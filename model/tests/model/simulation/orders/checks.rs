//! What must hold of orders: at every moment, when a caller is answered, and at rest.

use kidoku_model::cart::{Hold, OrderStatus, OrderView, RequestView};
use kidoku_model::conflict::ConflictKind;
use kidoku_model::{Code, Role, Shown, Span, Uid};

use super::caller::SHARDS;
use super::shop::{Call, LINES, STOCK, Shop};

fn is_sold(line: &RequestView) -> bool {
    matches!(line.hold, Some(Hold::Sold | Hold::Returned))
}

fn is_in(line: &RequestView, order: &OrderView) -> bool {
    line.order.as_ref() == Some(&order.order)
}

impl Shop {
    /// After a write to this shard.
    pub fn check_moment(&mut self, shard: usize, at: usize) {
        let item = self.shards[shard][at].item(&self.items[shard]).unwrap();
        let lines: Vec<_> = (shard..LINES).step_by(SHARDS).map(|it| self.line(it, at)).collect();
        let units = |hold| lines.iter().filter(|it| it.hold == Some(hold)).count() as u64;
        assert_eq!((item.held, item.sold), (units(Hold::Held), units(Hold::Sold)));
        assert_eq!(item.available + item.held + item.sold, STOCK, "units do not add up");
        if self.was_forced || self.role(shard, at) != Role::Decides {
            return;
        }
        self.homes[shard] = at;
        let lines: Vec<_> = (0..LINES).map(|it| self.line(it, self.homes[it % SHARDS])).collect();
        for (index, name) in self.orders.iter().enumerate() {
            let order = self.order(index, self.homes[index]);
            for line in &lines {
                let status =
                    order.as_ref().filter(|it| it.requests.contains(&line.id)).map(|it| it.status);
                let is_under = line.order.as_ref() == Some(name);
                if matches!(status, Some(OrderStatus::Reserved | OrderStatus::Confirmed)) {
                    assert!(is_under, "{order:?} has let go of {line:?}");
                }
                if is_under && is_sold(line) {
                    assert_eq!(status, Some(OrderStatus::Confirmed), "sold early: {line:?}");
                }
            }
        }
    }

    /// When a call has just been answered: whoever holds its token sees the order on every line.
    pub fn check_reply(&self, call: usize) {
        let Some(Ok(Some(reply))) = &self.calls[call].1.outcome else { return };
        let index = self.orders.iter().position(|it| *it == reply.order.order).unwrap();
        if self.was_forced
            || self.order(index, self.homes[index]).unwrap().status != reply.order.status
        {
            return;
        }
        // A slow repeat can pin a line again for a moment.
        let is_placed_once = self.placings(index).count() == 1;
        for line in (0..LINES).filter(|it| reply.order.requests.contains(&self.lines[*it])) {
            let shard = line % SHARDS;
            let mut token = reply.lines_at.iter();
            let (_, position) = token
                .find(|([slot, _], _)| slot.shard(SHARDS as u16).index() == shard)
                .expect("a token leaves out a line's shard");
            for at in
                (0..2).filter(|at| self.shards[shard][*at].state().position().includes(*position))
            {
                let line = self.line(line, at);
                let is_shown = match reply.order.status {
                    OrderStatus::Reserved => is_in(&line, &reply.order),
                    OrderStatus::Confirmed => is_in(&line, &reply.order) && is_sold(&line),
                    _ => !is_in(&line, &reply.order) || !is_placed_once,
                };
                assert!(is_shown, "{reply:?} is not shown by {line:?}");
            }
        }
    }

    /// The calls that place an order, by number, with their lines.
    fn placings(&self, index: usize) -> impl Iterator<Item = (usize, Vec<Uid>)> {
        self.calls.iter().enumerate().filter_map(move |(number, (call, _))| match call {
            Call::Place { order, lines, .. } if *order == index => {
                Some((number, self.lines_of(*lines)))
            }
            _ => None,
        })
    }

    /// The requests that an order's `order_incomplete` names.
    pub fn incomplete(&self, order: usize, at: usize) -> Vec<Uid> {
        let listed = self.shards[order][at].conflicts().into_iter().flat_map(|it| match it {
            ConflictKind::OrderIncomplete { requests, .. } => requests,
            other => panic!("{other:?}"),
        });
        listed.collect()
    }

    /// At rest, in a datacenter that may be alone.
    pub fn check_orders_are_whole(&self, at: usize) {
        let lines: Vec<_> = (0..LINES).map(|line| self.line(line, at)).collect();
        assert_eq!(lines[LINES - 1].order, None, "Alice's order took Bob's line");
        for (index, name) in self.orders.iter().enumerate() {
            let (order, listed) = (self.order(index, at), self.incomplete(index, at));
            assert!(listed.is_empty() || self.was_forced, "incomplete without a cause: {order:?}");
            for line in &lines {
                let status =
                    order.as_ref().filter(|it| it.requests.contains(&line.id)).map(|it| it.status);
                let is_under = line.order.as_ref() == Some(name);
                let (was_sold, is_listed) = (is_under && is_sold(line), listed.contains(&line.id));
                if status == Some(OrderStatus::Confirmed) {
                    assert_eq!(is_listed, !was_sold, "{listed:?} is wrong of {order:?}: {line:?}");
                } else {
                    assert!(is_listed || !was_sold, "{line:?} is sold outside {order:?}");
                }
                if is_under && !is_sold(line) {
                    assert_eq!(status, Some(OrderStatus::Reserved), "a pin is left: {line:?}");
                }
            }
            if let Some(order) = order.filter(|it| it.status == OrderStatus::Reserved) {
                assert!(
                    order.expires_at > self.shards[index][at].now - Span::seconds(1),
                    "{order:?} never expires"
                );
            }
        }
    }

    /// At rest, with the link up.
    pub fn check(&self) {
        for (shard, [first, second]) in self.shards.iter().enumerate() {
            assert_eq!(self.order(shard, 0), self.order(shard, 1));
            assert_eq!(first.digests(), second.digests(), "the sites hold different rows");
            assert_eq!(first.conflicts(), second.conflicts());
            [first, second].iter().for_each(|site| site.assert_recount_is_clean());
        }
        self.check_orders_are_whole(0);
        self.check_erasure();
        for order in (0..SHARDS).filter(|_| !self.was_forced) {
            self.check_order_was_asked_for(order);
            self.check_answers_stay_true(order);
        }
    }

    fn check_erasure(&self) {
        for line in (0..LINES - 1).filter(|line| self.erased[line % SHARDS]) {
            let line = self.line(line, 0);
            assert_eq!(line.user, None);
            assert!(line.hold != Some(Hold::Held) || line.order.is_some(), "still held: {line:?}");
        }
        for (index, erased) in self.erased.iter().enumerate() {
            let Some(order) = self.order(index, 0) else { continue };
            assert!(order.user.is_some() || *erased, "{order:?} has lost its user");
        }
    }

    /// A refused `PUT` leaves no order, and only a caller or its time ends one.
    fn check_order_was_asked_for(&self, index: usize) {
        let Some(order) = self.order(index, 0) else { return };
        let is_refused = |call: usize| matches!(&self.calls[call].1.outcome, Some(Err(it)) if matches!(it.code, Code::LinesNotHeld | Code::IdTaken));
        let mut placings = self.placings(index);
        assert!(
            placings.any(|(call, lines)| lines == order.requests && !is_refused(call)),
            "a refusal left {order:?}"
        );
        let mut calls = self.calls.iter().map(|(call, _)| *call);
        let has_cause = match order.status {
            OrderStatus::Reserved => true,
            OrderStatus::Expired => order.expires_at <= self.latest,
            OrderStatus::Cancelled => calls.any(|it| it == Call::Finish { order: index, confirms: false }),
            OrderStatus::Confirmed => calls.any(|it| {
                matches!(it, Call::Finish { order, confirms: true } | Call::Place { order, confirm: true, .. } if order == index)
            }),
        };
        assert!(has_cause, "nobody asked for {order:?}");
    }

    fn check_answers_stay_true(&self, index: usize) {
        let (order, mut made) = (self.order(index, 0), 0);
        for (call, caller) in &self.calls {
            if !matches!(call, Call::Place { order, .. } | Call::Finish { order, .. } | Call::Get { order } if *order == index)
            {
                continue;
            }
            match &caller.outcome {
                Some(Ok(Some(reply))) => {
                    let (told, order) = (&reply.order, order.clone().expect("an order is gone"));
                    let status = if told.status == OrderStatus::Reserved {
                        order.status
                    } else {
                        told.status
                    };
                    assert_eq!(
                        OrderView { status, user: order.user.clone(), ..told.clone() },
                        order
                    );
                    made += usize::from(reply.is_new);
                    match *call {
                        Call::Place { lines, .. } => {
                            assert_eq!(self.lines_of(lines), told.requests)
                        }
                        Call::Finish { confirms: true, .. } => {
                            assert_eq!(told.status, OrderStatus::Confirmed)
                        }
                        Call::Finish { .. } => assert_eq!(told.status, OrderStatus::Cancelled),
                        _ => {}
                    }
                }
                Some(Err(refusal)) => {
                    if let Some(Shown::Order(told)) = refusal.shown.as_deref() {
                        let told: serde_json::Value = serde_json::from_str(told.as_str()).unwrap();
                        assert_eq!(told["status"], serde_json::json!(order)["status"]);
                    }
                    assert!(refusal.code != Code::IdTaken || order.is_some(), "taken by no order");
                }
                _ => {}
            }
        }
        assert!(made <= 1, "{made} callers were told that they made {order:?}");
    }
}
