//! Writing metrics in the OpenMetrics text format.

use std::fmt;
use std::time::Duration;

use kidoku_model::{Refusal, Span};
use prometheus_client::collector::Collector;
use prometheus_client::encoding::text::encode;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::TypedMetric;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;

use super::requests::Labels;
use crate::http::{Body, HttpReply};

const MEDIA_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn registry(collector: impl Collector) -> Registry {
    let mut registry = Registry::with_prefix("kidoku");
    registry.register_collector(Box::new(collector));
    registry
}

pub fn reply(registry: &Registry) -> Result<HttpReply, Refusal> {
    let mut text = String::new();
    encode(&mut text, registry)
        .map_err(|_| Refusal::unavailable("the metrics could not be written"))?;
    Ok(HttpReply::new(MEDIA_TYPE, Body::Whole(text.into())))
}

/// Values under one label, or one value under none.
pub type Samples = Vec<(Labels, f64)>;

pub fn one(value: f64) -> Samples {
    vec![(Labels::new(), value)]
}

pub fn by<K: ToString>(label: &'static str, values: impl IntoIterator<Item = (K, f64)>) -> Samples {
    values.into_iter().map(|(key, value)| (vec![(label, key.to_string())], value)).collect()
}

pub fn seconds(span: Span) -> f64 {
    Duration::from(span).as_secs_f64()
}

pub fn gauge(
    out: &mut DescriptorEncoder<'_>,
    name: &str,
    help: &str,
    samples: Samples,
) -> fmt::Result {
    family(out, name, help, samples, ConstGauge::new)
}

pub fn counter(
    out: &mut DescriptorEncoder<'_>,
    name: &str,
    help: &str,
    samples: Samples,
) -> fmt::Result {
    family(out, name, help, samples, ConstCounter::new)
}

fn family<M: EncodeMetric + TypedMetric>(
    out: &mut DescriptorEncoder<'_>,
    name: &str,
    help: &str,
    samples: Samples,
    metric: fn(f64) -> M,
) -> fmt::Result {
    let mut family = out.encode_descriptor(name, help, None, M::TYPE)?;
    samples
        .into_iter()
        .try_for_each(|(labels, value)| metric(value).encode(family.encode_family(&labels)?))
}
