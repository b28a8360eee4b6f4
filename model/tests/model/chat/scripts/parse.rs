//! The words that a story may use.

use std::error::Error;

use kidoku_model::chat::{
    Audience, Bounds, ChangesCursor, ChatCommand, ChatName, ChatQuery, Draft, InboxQuery,
    PageQuery, Preferences, PutChat,
};
use kidoku_model::{Command, Query, Span, User};

use super::render::Names;
use crate::chat::calls::{draft, edit, json, newest};

pub enum Call {
    Command(Command),
    Query(Query),
    /// Turns to another chat.
    Use(ChatName),
    Wait(Span),
    Sync,
    /// Takes in the other site's facts, and sends nothing back.
    Receive,
    /// Replaces the site with what its own export holds.
    Reseed,
}

pub struct Line(goldenscript::Command);

impl TryFrom<&goldenscript::Command> for Line {
    type Error = Box<dyn Error>;

    fn try_from(command: &goldenscript::Command) -> Result<Self, Self::Error> {
        Ok(Self(command.clone()))
    }
}

impl Line {
    pub fn call(
        &self,
        chat: &ChatName,
        names: &Names,
        since: Option<ChangesCursor>,
    ) -> Result<Call, Box<dyn Error>> {
        let mut args = self.0.consume_args();
        let words: Vec<_> = std::iter::from_fn(|| args.next_pos()).collect();
        let word = |index: usize| words.get(index).copied().ok_or("an argument is missing");
        let user = || word(0)?.parse::<User>();
        let id = |text: Option<&str>| text.map(|text| names.id(text)).transpose();
        let flag = |text: Option<&str>| text.map(|text| text == "true");
        let command = |command| Call::Command(Command::Chat(chat.clone(), command));
        let query = |query| Call::Query(Query::Chat(chat.clone(), query));
        let mut key = |key| args.take_key(key);
        let call = match self.0.name.as_str() {
            "use" => Call::Use(word(0)?.parse()?),
            "wait" => Call::Wait(Span::seconds(word(0)?.parse()?)),
            "sync" => Call::Sync,
            "receive" => Call::Receive,
            "reseed" => Call::Reseed,
            "put" => command(ChatCommand::Put(PutChat {
                members: words.iter().map(|word| word.parse()).collect::<Result<_, _>>()?,
                meta: key("meta").map(json),
                retention: key("retention").map(str::parse).transpose()?.map(Span::seconds),
                default_role: None,
            })),
            "send" => command(ChatCommand::Send(Draft {
                id: id(key("id"))?,
                key: key("key").map(str::parse).transpose()?,
                body: words.get(1).copied().map(json),
                sent_at: key("at").map(|at| serde_json::from_value(at.into())).transpose()?,
                mentions: Vec::from_iter(key("mention").map(str::parse).transpose()?),
                ..draft(word(0)?, None)
            })),
            "edit" => command(edit(names.id(word(0)?)?, json(word(1)?))),
            "unsend" => command(ChatCommand::Unsend(names.id(word(0)?)?)),
            "clear" => command(ChatCommand::Clear { up_to: names.id(word(0)?)? }),
            "disband" => command(ChatCommand::Disband),
            "erase" => Call::Command(Command::Erase(user()?)),
            "leave" => command(ChatCommand::Leave(user()?)),
            "join" => {
                let history = flag(key("history")).unwrap_or(true);
                command(ChatCommand::Join { user: user()?, history })
            }
            "read" => {
                let receipt = flag(key("receipt")).unwrap_or(true);
                command(ChatCommand::Read { user: user()?, up_to: id(key("up_to"))?, receipt })
            }
            "prefer" => {
                let wishes = Preferences {
                    muted: flag(key("muted")),
                    hidden: flag(key("hidden")),
                    marked_unread: flag(key("marked_unread")),
                    visible_after: id(key("visible_after"))?,
                    ..Preferences::default()
                };
                command(ChatCommand::Prefer(user()?, wishes))
            }
            "chat" => query(ChatQuery::Chat),
            "get" => query(ChatQuery::message(names.id(word(0)?)?)),
            "member" => query(ChatQuery::Member(user()?)),
            "readers" => {
                query(ChatQuery::Readers { id: names.id(word(0)?)?, after: None, limit: 50 })
            }
            "changes" => query(ChatQuery::Changes {
                since,
                viewer: None,
                include: Default::default(),
                limit: 50,
            }),
            "page" => {
                let unread = key("unread_for").map(str::parse).transpose()?.map(Audience::UnreadOf);
                let viewer = key("for").map(str::parse).transpose()?.map(Audience::Member);
                query(ChatQuery::Page(PageQuery {
                    bounds: Bounds::Between {
                        after: id(key("after"))?,
                        before: id(key("before"))?,
                    },
                    audience: unread.or(viewer).unwrap_or(Audience::Anyone),
                    with_read_by: words.contains(&"read_by"),
                    with_unsent: words.contains(&"unsent"),
                    ..newest(key("limit").map_or(Ok(50), str::parse)?)
                }))
            }
            "inbox" => Call::Query(Query::Inbox(InboxQuery {
                user: user()?,
                threads: false,
                only_pinned: false,
                only_unread: false,
                with_hidden: false,
                below: None,
                limit: 50,
            })),
            "badge" => Call::Query(Query::Badge(user()?)),
            "conflicts" => Call::Query(Query::Conflicts { after: None, limit: 50 }),
            other => return Err(format!("there is no command {other}").into()),
        };
        args.reject_next()?;
        Ok(call)
    }
}
