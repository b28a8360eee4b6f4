//! Which rule takes the next step of each follow-up.

use super::decider::ChatDecider;
use super::inbox::Summary;
use super::reaction::{copy_reactions, drop_reactions, erase_reactions};
use super::rows::{ChatNote, FollowUp};
use super::thread::{close_thread, unfollow_step};
use crate::damage::Damage;

/// Returns what is left.
pub(crate) fn follow_up_step(
    decider: &mut dyn ChatDecider,
    follow_up: FollowUp,
) -> Result<Option<FollowUp>, Damage> {
    Ok(match follow_up {
        FollowUp::DropReactions { chat, at, last_key } => {
            drop_reactions(decider, &chat, at, last_key)?.map(|key| FollowUp::DropReactions {
                chat,
                at,
                last_key: Some(key),
            })
        }
        FollowUp::CopyReactions { chat, from, last_key } => {
            copy_reactions(decider, &chat, from, last_key)?.map(|key| FollowUp::CopyReactions {
                chat,
                from,
                last_key: Some(key),
            })
        }
        FollowUp::EraseReactions { chat, user, last_key } => {
            let (next, _) = erase_reactions(decider, &chat, &user, last_key)?;
            next.map(|key| FollowUp::EraseReactions { chat, user, last_key: Some(key) })
        }
        FollowUp::CloseThread(thread, closing) => close_thread(decider, &thread, closing)?
            .map(|closing| FollowUp::CloseThread(thread, closing)),
        FollowUp::Unfollow { chat, user, last_key } => {
            unfollow_step(decider, &chat, &user, last_key)?.map(|key| FollowUp::Unfollow {
                chat,
                user,
                last_key: Some(key),
            })
        }
        FollowUp::IndexInbox(user) => {
            // Indexing a chat writes several rows.
            let chats = decider.policy().step.div_ceil(2) as u32;
            decider.note(ChatNote::IndexInbox { user: user.clone(), chats })?;
            let summary: Summary = decider.tables().load_or_default(&Summary::key(&user))?;
            (!summary.is_built).then_some(FollowUp::IndexInbox(user))
        }
    })
}
