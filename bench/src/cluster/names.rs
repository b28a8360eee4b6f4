//! The names that `kidoku init` gives to the processes. A site is a datacenter, by its number.

pub(crate) const SITES: [&str; 2] = ["tokyo", "osaka"];
pub(crate) const WITNESS: &str = "witness0";
pub(crate) const REPLICAS: usize = 3;

pub(crate) fn nodes(site: usize) -> [String; REPLICAS] {
    std::array::from_fn(|number| format!("{}-node{number}", SITES[site]))
}

pub(crate) fn proxy(site: usize) -> String {
    format!("{}-proxy0", SITES[site])
}

pub(crate) fn processes(site: usize) -> impl Iterator<Item = String> {
    nodes(site).into_iter().chain([proxy(site)])
}
