//! What a shard answers, to both commands and queries.

use crate::block::{BlockChanges, BlockView};
use crate::cart::{Claimed, ItemView, Line, LineFound, OrderFound, OrderTasks, RequestView};
use crate::chat::{
    Badge, BanView, Changes, ChatName, ChatView, CountedUsers, InboxRow, MemberView, MessageView,
    Page, SentMessages, UserChanges,
};
use crate::codec::{Archive, Decode, Encode};
use crate::conflict::Conflict;
use crate::precondition::ETag;
use crate::value::{Listing, Stamp, User};

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum Reply {
    Done,
    Chat(Box<ChatView>),
    Message(MessageView),
    /// A message that this command stored, as opposed to one that it found.
    Sent(MessageView),
    Member(MemberView),
    Members(Listing<MemberView>),
    Page(Page),
    Readers(CountedUsers),
    Reactors(CountedUsers),
    Recipients(Listing<User>),
    Pins(Listing<MessageView>),
    Bans(Listing<BanView>),
    Chats(Listing<ChatView>),
    Changes(Changes),
    Inbox(Listing<InboxRow>),
    Badge(Badge),
    UserChanges(Box<UserChanges>),
    SentMessages(SentMessages),
    Groups(Vec<ChatName>),
    Conflicts(Listing<Conflict>),
    Blocks(Listing<BlockView>),
    BlockChanges(BlockChanges),
    /// The stamp that names an erasure which this command began.
    Erasing(Stamp),
    Erasures(Listing<(User, Stamp)>),
    Item(ItemView),
    Items(Listing<ItemView>),
    Request(RequestView),
    /// A request that this command registered, as opposed to one that it found.
    Registered(RequestView),
    Requests(Listing<RequestView>),
    Claimed(Claimed),
    Cart(Listing<Line>),
    Order(Option<Box<OrderFound>>),
    Line(LineFound),
    OrderTasks(OrderTasks),
}

impl Reply {
    pub fn tag(&self) -> Option<ETag> {
        match self {
            Self::Chat(chat) => Some(chat.tag()),
            Self::Item(item) => Some(item.tag()),
            _ => None,
        }
    }

    /// The cart requests in a write's reply, which it may have changed along with their items.
    pub fn requests(&self) -> &[RequestView] {
        match self {
            Self::Registered(request) | Self::Request(request) => std::slice::from_ref(request),
            Self::Claimed(claimed) => &claimed.requests,
            _ => &[],
        }
    }
}
