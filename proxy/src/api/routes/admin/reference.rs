//! The API reference's page and files.

use kidoku_model::Refusal;

use crate::admin;
use crate::api::action::Action;
use crate::api::input::Call;

pub fn file(call: Call<'_>) -> Result<Action, Refusal> {
    let reply = admin::reference::file(call.path.get("file").unwrap_or("index.html"))?;
    Action::run(async { Ok(reply) })
}
