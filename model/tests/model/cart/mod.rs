//! Carts: stories, and random histories against the books and the laws.

pub mod books;
pub mod calls;
pub mod deed;
mod forgetting;
mod histories;
mod scripts;
