//! The words that a story may use.

use std::error::Error;

use kidoku_model::chat::{
    Audience, Bounds, ChangesCursor, ChatCommand, ChatName, ChatQuery, Draft, InboxQuery, Include,
    MemberRole, PageQuery, Preferences, PutChat, Revision, SentQuery,
};
use kidoku_model::{Command, Json, Query, Span, User};

use super::render::Names;
use crate::chat::calls::{draft, inbox, json, newest};

pub enum Call {
    Command(Command),
    /// Stops at the first refusal.
    Commands(Vec<Command>),
    Query(Query),
    /// Turns to another chat.
    Use(ChatName),
    Wait(Span),
    Sync,
    /// Takes in the other site's facts, and sends nothing back.
    Receive,
    /// Replaces the site with what its own export holds.
    Reseed,
    /// Merges the other site's export, in place of its log.
    Import,
    /// Lists the events of the facts that the site has logged since it was last asked.
    Events,
    /// Whether any row holds this text.
    Stored(String),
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
        let seconds =
            |text: Option<&str>| text.map(str::parse).transpose().map(|it| it.map(Span::seconds));
        let role = |text: Option<&str>| {
            text.map(|it| serde_json::from_value::<MemberRole>(it.into())).transpose()
        };
        let by = args.take_key("by").map(str::parse::<User>).transpose()?;
        let viewer = args.take_key("for").map(str::parse::<User>).transpose()?;
        let include =
            Include { reactions: words.contains(&"reactions"), thread: words.contains(&"thread") };
        let (after, limit) = (None, 50);
        let command = |command| {
            Call::Command(match by.clone() {
                Some(by) => Command::ChatBy(chat.clone(), command, by),
                None => Command::Chat(chat.clone(), command),
            })
        };
        let query = |query| Call::Query(Query::Chat(chat.clone(), query));
        let mut key = |key| args.take_key(key);
        let call = match self.0.name.as_str() {
            "use" => Call::Use(word(0)?.parse()?),
            "thread" => Call::Use(chat.thread_of(names.id(word(0)?)?)),
            "parent" => Call::Use(chat.parent()),
            "events" => Call::Events,
            "stored" => Call::Stored(word(0)?.to_owned()),
            "wait" => Call::Wait(Span::seconds(word(0)?.parse()?)),
            "sync" => Call::Sync,
            "receive" => Call::Receive,
            "reseed" => Call::Reseed,
            "import" => Call::Import,
            "put" => command(ChatCommand::Put(PutChat {
                members: words.iter().map(|word| word.parse()).collect::<Result<_, _>>()?,
                meta: key("meta")
                    .map(|text| serde_json::from_str(text).unwrap_or_else(|_| json(text))),
                retention: seconds(key("retention"))?,
                default_role: role(key("default_role"))?,
            })),
            "patch" => command(ChatCommand::Patch(Some(patch(word(0)?, key("pad"))?))),
            "send" => command(ChatCommand::Send(Draft {
                id: id(key("id"))?,
                key: key("key").map(str::parse).transpose()?,
                body: words.get(1).copied().map(json),
                sent_at: key("at").map(|at| serde_json::from_value(at.into())).transpose()?,
                mentions: Vec::from_iter(key("mention").map(str::parse).transpose()?),
                mention_all: flag(key("mention_all")).unwrap_or(false),
                silent: flag(key("silent")).unwrap_or(false),
                expires_in: seconds(key("expires_in"))?,
                ..draft(word(0)?, None)
            })),
            "edit" => {
                let mentions =
                    key("mentions").map(|text| text.split_whitespace().map(str::parse).collect());
                let revision = Revision {
                    body: words.get(1).copied().map(json),
                    mentions: mentions.transpose()?,
                };
                command(ChatCommand::Edit(names.id(word(0)?)?, revision))
            }
            verb @ ("react" | "unreact") => {
                let (id, user, name) = (names.id(word(1)?)?, user()?, word(2)?);
                let react = |name: &str| {
                    let (user, reaction, is_on) = (user.clone(), name.parse()?, verb == "react");
                    Ok::<_, String>(Command::Chat(
                        chat.clone(),
                        ChatCommand::React { id, user, reaction, is_on },
                    ))
                };
                match key("different").map(str::parse::<usize>).transpose()? {
                    Some(count) => Call::Commands(
                        (0..count)
                            .map(|n| react(&format!("{name}{n}")))
                            .collect::<Result<_, _>>()?,
                    ),
                    None => Call::Command(react(name)?),
                }
            }
            verb @ ("pin" | "unpin") => {
                command(ChatCommand::Pin(names.id(word(0)?)?, verb == "pin"))
            }
            "ban" => command(ChatCommand::Ban(user()?, seconds(key("seconds"))?)),
            "unban" => command(ChatCommand::Unban(user()?)),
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
                    pinned: flag(key("pinned")),
                    meta: key("meta").map(|text| patch(text, None)).transpose()?,
                    role: role(key("role"))?,
                };
                command(ChatCommand::Prefer(user()?, wishes))
            }
            "chat" => query(ChatQuery::Chat),
            "get" => query(ChatQuery::Message { id: names.id(word(0)?)?, viewer, include }),
            "members" => query(ChatQuery::Members { after, limit }),
            "pins" => query(ChatQuery::Pins { after: None, viewer, include, limit }),
            "bans" => query(ChatQuery::Bans { after, limit }),
            "recipients" => query(ChatQuery::Recipients { id: names.id(word(0)?)?, after, limit }),
            "reactors" => {
                let (id, reaction) = (names.id(word(0)?)?, word(1)?.parse()?);
                query(ChatQuery::Reactors { id, reaction, after, limit })
            }
            "member" => query(ChatQuery::Member(user()?)),
            "readers" => {
                query(ChatQuery::Readers { id: names.id(word(0)?)?, after: None, limit: 50 })
            }
            "changes" => query(ChatQuery::Changes { since, viewer, include, limit }),
            "page" => {
                let unread = key("unread_for").map(str::parse).transpose()?.map(Audience::UnreadOf);
                let viewer = viewer.map(Audience::Member);
                query(ChatQuery::Page(PageQuery {
                    bounds: Bounds::Between {
                        after: id(key("after"))?,
                        before: id(key("before"))?,
                    },
                    audience: unread.or(viewer).unwrap_or(Audience::Anyone),
                    include,
                    with_read_by: words.contains(&"read_by"),
                    with_unsent: words.contains(&"unsent"),
                    ..newest(key("limit").map_or(Ok(50), str::parse)?)
                }))
            }
            list @ ("inbox" | "threads") => Call::Query(Query::Inbox(InboxQuery {
                threads: list == "threads",
                only_pinned: words.contains(&"pinned"),
                ..inbox(word(0)?, limit)
            })),
            "sent" => Call::Query(Query::Sent(SentQuery { user: user()?, after: None, limit })),
            "badge" => Call::Query(Query::Badge(user()?)),
            "conflicts" => Call::Query(Query::Conflicts { after: None, limit: 50 }),
            other => return Err(format!("there is no command {other}").into()),
        };
        args.reject_next()?;
        Ok(call)
    }
}

/// With `pad`, each `_` in the text stands for that many.
fn patch(text: &str, pad: Option<&str>) -> Result<Json, Box<dyn Error>> {
    Ok(serde_json::from_str(&text.replace('_', &"_".repeat(pad.map_or(Ok(1), str::parse)?)))?)
}
