mod lifecycle;
pub mod membership;
