//! Packets that are lost between processes. The clients' own connections stay whole.

use std::ops::Range;

use anyhow::Result;
use futures_util::future::select_ok;

use super::injector::Injector;
use crate::cluster::{SITES, WITNESS, nodes, processes, proxy};

const LOSSES: [f64; 3] = [0.01, 0.05, 0.2];

impl Injector<'_> {
    /// From too short to be noticed to long enough for another replica to take over.
    pub(super) async fn one_way_partition(&mut self, site: usize) -> Result<()> {
        let leader = self.random_leader(site).await?;
        let mut followers: Vec<_> = nodes(site).into_iter().filter(|n| *n != leader).collect();
        self.random.shuffle(&mut followers);
        let (leader, other_site) = (vec![leader], processes(1 - site).collect());
        let mut sides = match self.random.u8(..5) {
            0 => [leader, followers[..1].to_vec()],
            1 => [leader, followers],
            2 => [leader, vec![proxy(site)]],
            3 => [leader, other_site],
            _ => [processes(site).collect(), other_site],
        };
        self.random.shuffle(&mut sides);
        self.drop_packets(&sides[0], &sides[1], 1.0, 1.0..15.0).await
    }

    /// Both ways. Whichever it is, some site has to be selling before it heals.
    pub(super) async fn partition(&mut self, site: usize) -> Result<()> {
        let [ours, theirs] = [site, 1 - site].map(|site| Vec::from_iter(processes(site)));
        let witness = vec![WITNESS.to_owned()];
        let others = match self.random.u8(..3) {
            0 => theirs,
            1 => witness,
            _ => [theirs, witness].concat(),
        };
        self.history.note(format_args!("PART {ours:?} from {others:?}"))?;
        for (from, to) in [(&ours, &others), (&others, &ours)] {
            let fault = self.loss(to, 1.0)?;
            from.iter().try_for_each(|name| self.cluster.set_fault(name, &fault))?;
        }
        self.pause(2.0..12.0).await;
        let selling = [0, 1].map(|site| Box::pin(self.cluster.wait_until_selling(site)));
        select_ok(selling).await.map(drop)?;
        self.history.note(format_args!("HEAL"))?;
        ours.iter().chain(&others).try_for_each(|name| self.cluster.set_fault(name, "well"))
    }

    pub(super) async fn packet_loss(&mut self, site: usize) -> Result<()> {
        let everyone: Vec<_> = (0..SITES.len()).flat_map(processes).collect();
        let senders = if self.random.bool() { processes(site).collect() } else { everyone.clone() };
        let share = LOSSES[self.random.usize(..LOSSES.len())];
        self.drop_packets(&senders, &everyone, share, 4.0..10.0).await
    }

    async fn drop_packets(
        &mut self,
        from: &[String],
        to: &[String],
        share: f64,
        seconds: Range<f64>,
    ) -> Result<()> {
        self.history.note(format_args!("DROP {share} from {from:?} to {to:?}"))?;
        self.afflict(from, &self.loss(to, share)?, seconds).await
    }

    /// The fault that loses this share of what a process sends to these.
    fn loss(&self, to: &[String], share: f64) -> Result<String> {
        let ports: Vec<_> =
            to.iter().map(|name| self.cluster.quic_port(name)).collect::<Result<_>>()?;
        let ports: String = ports.iter().map(|port| format!(" {port}")).collect();
        Ok(format!("drop {share}{ports}"))
    }
}
