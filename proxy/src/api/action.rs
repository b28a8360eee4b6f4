//! What a handler asks to be done.

use futures_util::future::BoxFuture;
use kidoku_model::chat::{UserCursor, WakingOptions};
use kidoku_model::{Command, Query, Refusal};

use super::services::Services;
use crate::http::{HttpReply, RequestOptions};
use crate::observe::Subjects;
use crate::read::wake;

pub enum Action {
    Write(Command),
    Read(Query),
    /// A user's changes.
    Wake(Box<(UserCursor, WakingOptions)>),
    /// A command that the proxy turns away by itself, but that still counts in its insights.
    Refuse(Command, Refusal),
    /// Anything but a single command or query.
    Run(BoxFuture<'static, Result<HttpReply, Refusal>>),
}

impl Action {
    pub fn run(
        work: impl Future<Output = Result<HttpReply, Refusal>> + Send + 'static,
    ) -> Result<Self, Refusal> {
        Ok(Self::Run(Box::pin(work)))
    }

    /// What it counts towards in the insights.
    pub fn subjects(&self, options: &RequestOptions) -> Subjects {
        let source = options.source.as_ref();
        match self {
            Self::Write(command) | Self::Refuse(command, _) => {
                Subjects::of_command(command, source)
            }
            // Commands count whoever sends them, so that no bot can hide behind the header.
            _ if options.is_monitor => Subjects::default(),
            Self::Read(query) => Subjects::of_query(query, source),
            Self::Wake(waking) => Subjects::of_user(&waking.1.user, source),
            Self::Run(_) => Subjects::of_source(source),
        }
    }

    pub async fn perform(
        self,
        services: &Services,
        options: &RequestOptions,
    ) -> Result<HttpReply, Refusal> {
        match self {
            Self::Write(Command::Erase(user)) => {
                Box::pin(services.eraser.erase(user, options)).await
            }
            Self::Write(command) => services.writer.write(command, options).await,
            Self::Read(query) => services.reader.read(query, options).await,
            Self::Wake(waking) => {
                Box::pin(wake(&services.reader, waking.0, &waking.1, options)).await
            }
            Self::Refuse(_, refusal) => Err(refusal),
            Self::Run(work) => work.await,
        }
    }
}
