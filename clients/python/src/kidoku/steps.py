"""What `sync_device` tells a device to do. Applying a step twice is harmless."""

from typing import Literal, TypeAlias, TypedDict

from .types import InboxRow, Message


class ResetStep(TypedDict):
    """Drop every chat. They are all listed again."""

    type: Literal["reset"]


class LeftStep(TypedDict):
    """Drop this chat."""

    type: Literal["left"]
    chat: str


class RowStep(TypedDict):
    """Store or replace this chat's row in the chat list."""

    type: Literal["row"]
    chat: str
    row: InboxRow


class MessageStep(TypedDict):
    """Store or replace this message."""

    type: Literal["message"]
    chat: str
    message: Message


class RemovedStep(TypedDict):
    """Remove this message, which was unsent or merged into another."""

    type: Literal["removed"]
    chat: str
    id: str


class ClearedStep(TypedDict):
    """Remove the chat's messages up to this id. With None, all: its newest page then follows."""

    type: Literal["cleared"]
    chat: str
    up_to: str | None


class CursorStep(TypedDict):
    """Store this cursor for the next sync. It covers every step before it."""

    type: Literal["cursor"]
    cursor: str


Step: TypeAlias = (
    ResetStep | LeftStep | RowStep | MessageStep | RemovedStep | ClearedStep | CursorStep
)
