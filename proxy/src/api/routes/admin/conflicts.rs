//! What merges between the datacenters could not settle.

use kidoku_model::{Code, Command, Query, Refusal};

use crate::api::action::Action;
use crate::api::input::{Call, Paging};
use crate::http::Scope;

pub fn list(call: Call<'_, Paging>) -> Result<Action, Refusal> {
    let after = call.cursor(Scope("conflicts", ""), &call.query.cursor)?;
    Ok(Action::Read(Query::Conflicts { after, limit: call.query.limit.0 }))
}

pub fn dismiss(call: Call<'_>) -> Result<Action, Refusal> {
    let unknown = |_| Refusal::new(Code::NotFound, "there is no conflict with that id");
    Ok(Action::Write(Command::Dismiss(call.path_param("id").map_err(unknown)?)))
}
