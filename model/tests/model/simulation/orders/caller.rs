//! A proxy's call in slow motion: the real driver, whose commands wait until the test carries them.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use kidoku_model::cart::{CartCommand, Driver, LineFound, OrderFound, OrderReply, Shards};
use kidoku_model::{Position, Refusal, Reply, ShardId};

pub const SHARDS: usize = 3;
/// A call's time is up after this many pauses.
const MOST_PAUSES: usize = 60;

pub type Answer = Result<(Reply, ShardId, Position), Refusal>;
/// A task has no reply.
pub type Outcome = Result<Option<OrderReply>, Refusal>;

/// A command on its way to a shard, and then the answer on its way back.
struct Letter {
    shard: usize,
    command: CartCommand,
    answer: Option<Answer>,
}

#[derive(Clone, Default)]
pub struct Post {
    letters: Arc<Mutex<Vec<Letter>>>,
    pauses: usize,
}

impl Post {
    pub async fn send(
        &self,
        commands: Vec<(usize, CartCommand)>,
    ) -> Result<Vec<(Reply, ShardId, Position)>, Refusal> {
        let letters =
            commands.into_iter().map(|(shard, command)| Letter { shard, command, answer: None });
        *self.letters.lock().unwrap() = letters.collect();
        poll_fn(|_| {
            let mut letters = self.letters.lock().unwrap();
            if letters.iter().any(|letter| letter.answer.is_none()) {
                return Poll::Pending;
            }
            Poll::Ready(letters.drain(..).filter_map(|letter| letter.answer).collect())
        })
        .await
    }
}

fn addressed(command: CartCommand) -> (usize, CartCommand) {
    (command.slot().unwrap().shard(SHARDS as u16).index(), command)
}

impl Shards for Post {
    async fn order(&mut self, command: CartCommand) -> Result<Option<OrderFound>, Refusal> {
        let Some((Reply::Order(found), ..)) = self.send(vec![addressed(command)]).await?.pop()
        else {
            panic!()
        };
        Ok(found.map(|found| *found))
    }

    async fn lines(
        &mut self,
        commands: Vec<CartCommand>,
    ) -> Result<Vec<(LineFound, ShardId, Position)>, Refusal> {
        let answers = self.send(commands.into_iter().map(addressed).collect()).await?;
        let found = answers.into_iter().map(|(reply, shard, position)| {
            let Reply::Line(found) = reply else { panic!() };
            (found, shard, position)
        });
        Ok(found.collect())
    }

    async fn pause(&mut self) -> Result<(), Refusal> {
        self.pauses += 1;
        if self.pauses > MOST_PAUSES { Err(Refusal::unavailable("time is up")) } else { Ok(()) }
    }
}

pub struct Caller {
    /// The datacenter of its proxy.
    pub at: usize,
    post: Post,
    driver: Option<Pin<Box<dyn Future<Output = Outcome>>>>,
    pub outcome: Option<Outcome>,
}

impl Caller {
    pub fn new<F: Future<Output = Outcome> + 'static>(
        at: usize,
        call: impl FnOnce(Driver<Post>) -> F,
    ) -> Self {
        let post = Post::default();
        let driver = Box::pin(call(Driver::new(post.clone())));
        let mut caller = Self { at, post, driver: Some(driver), outcome: None };
        caller.poll();
        caller
    }

    /// Whether a command of its own is on its way. That may outlive its driver.
    pub fn is_busy(&self) -> bool {
        self.post.letters.lock().unwrap().iter().any(|letter| letter.answer.is_none())
    }

    /// One of the commands that are on their way, with its number and its shard.
    pub fn pick(&self, which: usize) -> Option<(usize, usize, CartCommand)> {
        let letters = self.post.letters.lock().unwrap();
        let open: Vec<_> =
            letters.iter().enumerate().filter(|(_, it)| it.answer.is_none()).collect();
        let (number, letter) = open.get(which % open.len().max(1))?;
        Some((*number, letter.shard, letter.command.clone()))
    }

    pub fn answer(&mut self, number: usize, answer: Answer) {
        self.post.letters.lock().unwrap()[number].answer = Some(answer);
        self.poll();
    }

    /// Its proxy dies. What it had sent may still arrive, however late, or else is lost too.
    pub fn crash(&mut self, loses_commands: bool) {
        self.driver = None;
        if loses_commands {
            self.post.letters.lock().unwrap().clear();
        }
    }

    fn poll(&mut self) {
        let Some(driver) = &mut self.driver else { return };
        if let Poll::Ready(outcome) = driver.as_mut().poll(&mut Context::from_waker(Waker::noop()))
        {
            (self.driver, self.outcome) = (None, Some(outcome));
        }
    }
}
