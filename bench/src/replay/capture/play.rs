//! Sends each captured call once, when it is due and what it depends on has been answered.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::time::{Instant, sleep_until};

use super::assigned::{Adapted, Assigned};
use super::differences::Differences;
use super::file::{Answer, Capture, Captured};
use super::order::Order;
use super::repeats;
use crate::http::{Call, Connection, Target};
use crate::load::each;
use crate::report::Report;

/// Falling further behind than this is worth a note.
const LATE: Duration = Duration::from_secs(1);

struct Player {
    speed: f64,
    assigned: RefCell<Assigned>,
    differences: RefCell<Differences>,
}

pub async fn play(
    mut capture: Capture,
    target: &Target,
    connections: usize,
    speed: f64,
    report: &mut Report,
) -> Result<()> {
    repeats::align(&mut capture.calls);
    let player = Player { speed, assigned: RefCell::default(), differences: RefCell::default() };
    let (order, mut connections) = (Order::new(&capture.calls), target.connections(connections));
    let (start, latest) = (Instant::now(), Cell::new(Duration::ZERO));
    each("replaying", &mut connections, capture.calls.iter(), async |connection, call| {
        let due = start + Duration::from_micros(call.at).div_f64(speed);
        if due > Instant::now() {
            sleep_until(due).await;
        }
        let send = async {
            latest.set(latest.get().max(due.elapsed()));
            player.send(connection, call).await
        };
        order.in_turn(call, send).await
    })
    .await?;
    player.differences.into_inner().report([capture.length(), start.elapsed()], report);
    if speed.is_finite() && latest.get() > LATE {
        report.notes.push(format!(
            "calls were sent up to {:.1?} late; more --connections may keep the pace",
            latest.get()
        ));
    }
    Ok(())
}

impl Player {
    async fn send(&self, connection: &mut Connection, call: &Captured) -> Result<()> {
        let Adapted { path, mut headers, body } = self.assigned.borrow().adapt(call);
        // A worker's wait that ended with no work is idle time, which speeds up with the rest.
        if call.route == "/v1/cart/claims"
            && call.status == 200
            && call.reply.requests.is_empty()
            && let Some(prefer) = headers.get_mut("prefer")
        {
            let waited = Duration::from_micros(call.took).div_f64(self.speed);
            *prefer = format!("wait={:.3}", waited.as_secs_f64().min(30.0));
        }
        let headers: Vec<_> = headers.iter().map(|(name, value)| (&**name, &**value)).collect();
        let has_body = !body.is_null() && call.method != "GET";
        let body = if has_body { body.to_string() } else { String::new() };

        let began = Instant::now();
        let reply = connection.call(Call::new(&call.method, &path, &body).headers(&headers)).await;
        let (took, mut differences) = (began.elapsed(), self.differences.borrow_mut());
        match reply {
            Ok(reply) if reply.status == 401 => bail!("the proxy wants a valid --key"),
            Ok(reply) => {
                let written = (call.method != "GET").then(|| reply.json::<Answer>().ok());
                let (answer, mut assigned) =
                    (written.flatten().unwrap_or_default(), self.assigned.borrow_mut());
                assigned.learn(call, &answer);
                if let Some(token) = reply.header("kidoku-token") {
                    assigned.token = Some(token.to_owned());
                }
                differences.add(call, Ok((reply.status, &answer)), took);
            }
            Err(error) => differences.add(call, Err(error.to_string()), took),
        }
        Ok(())
    }
}
