//! Orders whose lines all share one shard, with nothing going wrong. The simulation has the rest.

use std::pin::pin;
use std::task::{Context, Poll, Waker};

use kidoku_model::cart::{CartCommand, Driver, LineFound, NewOrder, OrderFound, Shards};
use kidoku_model::{Position, Refusal, Reply, ShardId, Span, Uid};

use super::calls::name;
use crate::chat::calls::{json, user};
use crate::site::Site;

impl Shards for &mut Site {
    async fn order(&mut self, command: CartCommand) -> Result<Option<OrderFound>, Refusal> {
        let Reply::Order(found) = self.cart(command)? else { panic!() };
        Ok(found.map(|found| *found))
    }

    async fn lines(
        &mut self,
        commands: Vec<CartCommand>,
    ) -> Result<Vec<(LineFound, ShardId, Position)>, Refusal> {
        let step = |command| {
            let Reply::Line(found) = self.cart(command)? else { panic!() };
            Ok((found, ShardId::WHOLE, self.state().position()))
        };
        commands.into_iter().map(step).collect()
    }

    async fn pause(&mut self) -> Result<(), Refusal> {
        panic!("there is nobody to wait for")
    }
}

fn finish<T>(call: impl Future<Output = Result<T, Refusal>>) -> Result<Reply, Refusal> {
    let Poll::Ready(outcome) = pin!(call).poll(&mut Context::from_waker(Waker::noop())) else {
        panic!("a site answers at once")
    };
    outcome.map(|_| Reply::Done)
}

impl Site {
    pub fn reserve(&mut self, order: &str, buyer: &str, lines: Vec<Uid>) -> Result<Reply, Refusal> {
        let (hold, patience) = (Span::seconds(900), Span::seconds(5));
        let meta = Some(json("address"));
        let new = NewOrder { user: user(buyer), lines, meta, hold, confirm: false, patience };
        finish(Driver::new(self).place(&name(order), &new))
    }

    pub fn finish_order(&mut self, order: &str, confirms: bool) -> Result<Reply, Refusal> {
        finish(Driver::new(self).finish(&name(order), confirms))
    }
}
