//! Carts: stories, and random histories against the books and the laws.

pub mod books;
pub mod calls;
mod costs;
pub mod deed;
mod drops;
mod failover;
mod forgetting;
mod histories;
mod oracle;
mod orders;
mod scripts;
