//! Which chat, item, user and source a call counts towards.

use kidoku_model::cart::{CartCommand, CartQuery};
use kidoku_model::chat::{InboxQuery, SentQuery};
use kidoku_model::{Command, Name, Query, User};

/// What one call is about, by [`Dimension`](super::Dimension).
#[derive(Default)]
pub struct Subjects {
    pub(super) names: [Option<Name>; 4],
    /// Whether it is a new cart request.
    pub(super) is_order: bool,
}

impl Subjects {
    pub fn of_command(command: &Command, source: Option<&Name>) -> Self {
        let is_order = matches!(command, Command::Cart(CartCommand::Register(_)));
        Self { is_order, ..Self::new(command_names(command), source) }
    }

    pub fn of_query(query: &Query, source: Option<&Name>) -> Self {
        Self::new(query_names(query), source)
    }

    pub fn of_user(user: &User, source: Option<&Name>) -> Self {
        Self::new((None, None, Some(user)), source)
    }

    pub fn of_source(source: Option<&Name>) -> Self {
        Self::new((None, None, None), source)
    }

    /// A call that names no source counts as its user's.
    fn new((chat, item, user): Names<'_>, source: Option<&Name>) -> Self {
        let user = user.map(|user| &**user);
        Self {
            names: [chat.cloned(), item.cloned(), user.cloned(), source.or(user).cloned()],
            is_order: false,
        }
    }
}

/// A chat, an item and a user.
type Names<'a> = (Option<&'a Name>, Option<&'a Name>, Option<&'a User>);

fn command_names(command: &Command) -> Names<'_> {
    match command {
        Command::Chat(chat, command) | Command::ChatIf(chat, command, _) => {
            (Some(chat), None, command.user())
        }
        Command::ChatBy(chat, _, by) => (Some(chat), None, Some(by)),
        Command::Cart(CartCommand::Register(order)) => (None, Some(&order.item), Some(&order.user)),
        Command::Cart(CartCommand::PutItem(item, _) | CartCommand::Restock { item, .. }) => {
            (None, Some(item), None)
        }
        Command::Erase(user) => (None, None, Some(user)),
        _ => (None, None, None),
    }
}

fn query_names(query: &Query) -> Names<'_> {
    match query {
        Query::Chat(chat, query) => (Some(chat), None, query.user()),
        Query::Cart(CartQuery::Item(item) | CartQuery::Requests { item: Some(item), .. }) => {
            (None, Some(item), None)
        }
        Query::Cart(CartQuery::Cart { user, .. } | CartQuery::UserRequests { user, .. })
        | Query::Inbox(InboxQuery { user, .. })
        | Query::Sent(SentQuery { user, .. })
        | Query::Badge(user) => (None, None, Some(user)),
        _ => (None, None, None),
    }
}
