//! Which lost writes the sites had a way to tell devices of. `docs/limits.md` lists the others.

use kidoku_model::{Origin, Position, ShardState, Stamp};

/// What one origin wrote in `(after, through]`, and then had no more.
struct Loss {
    origin: Origin,
    after: Stamp,
    through: Stamp,
    notice: Notice,
}

#[derive(Clone, Copy, PartialEq)]
enum Notice {
    /// The site has yet to hear from its peer.
    Awaited,
    /// It asked for a reseed, and had that by this stamp of its own.
    Taken(Stamp),
    /// Its peer knew of nothing that it lacked, or its clock had gone back behind what it lost.
    Missed,
}

#[derive(Default)]
pub struct Losses(Vec<Loss>);

impl Losses {
    /// A site that serves has heard from its peer, and does not ask for a reseed.
    pub fn settle(&mut self, origin: Origin, state: &ShardState) {
        for loss in self.0.iter_mut().filter(|loss| loss.origin == origin) {
            if loss.notice == Notice::Awaited && state.serves(false) {
                loss.notice = Notice::Missed;
            }
        }
    }

    /// The disks of `origin` went from `was` to `now`.
    pub fn replace(&mut self, origin: Origin, [was, now, peer]: [ShardState; 3]) {
        self.settle(origin, &was);
        self.settle(origin.other(), &peer);
        for loss in &mut self.0 {
            let is_held = |stamp| {
                [now, peer]
                    .iter()
                    .any(|it| it.position().join(it.link.seen_in_exports).holds(stamp))
            };
            let site = if loss.origin == origin { was } else { peer };
            loss.notice = match loss.notice {
                Notice::Taken(stamp) if !is_held(stamp) && loss.origin == origin => Notice::Awaited,
                Notice::Taken(stamp) if !is_held(stamp) && !site.serves(false) => Notice::Awaited,
                notice => notice,
            };
        }
        let (after, through) = (now.held[origin].stamp, was.held[origin].stamp);
        self.0.push(Loss { origin, after, through, notice: Notice::Awaited });
    }

    /// A site has had the reseed that it asked for, and has said so under `stamp`.
    pub fn reseed(&mut self, stamp: Stamp) {
        for loss in self.0.iter_mut().filter(|loss| loss.origin == stamp.origin()) {
            if loss.notice == Notice::Awaited {
                loss.notice =
                    if stamp > loss.through { Notice::Taken(stamp) } else { Notice::Missed };
            }
        }
    }

    /// Once the link has carried everything.
    pub fn hides_one_from(&self, seen: &[Position]) -> bool {
        self.0.iter().filter(|loss| !matches!(loss.notice, Notice::Taken(_))).any(|loss| {
            let mut stamps = seen.iter().map(|seen| seen[loss.origin]);
            stamps.any(|stamp| loss.after < stamp && stamp <= loss.through)
        })
    }
}
