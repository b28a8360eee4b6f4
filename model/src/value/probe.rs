//! The names of the chats and items that a drill writes to. They are Kidoku's own: no list shows
//! them, and a cluster that holds nothing else is empty.

const PREFIX: &str = "kidoku-drill-";

pub fn probe_names() -> impl Iterator<Item = String> {
    (0_u32..).map(|number| format!("{PREFIX}{number}"))
}

pub(crate) fn is_probe(name: &str) -> bool {
    name.strip_prefix(PREFIX).is_some_and(|number| number.parse::<u32>().is_ok())
}
