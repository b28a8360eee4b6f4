mod dispatch;
pub mod sessions;
mod verify;
