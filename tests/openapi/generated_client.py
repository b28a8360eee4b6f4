"""A chat and a sale, through nothing but a client that was generated from /openapi.json."""

import sys

from kidoku_client import Client, models
from kidoku_client.api.admin import get_admin_status
from kidoku_client.api.cart import post_cart_requests, post_cart_requests_id_checkout
from kidoku_client.api.chats import (
    get_chats_chat,
    get_chats_chat_members_user,
    get_chats_chat_messages,
    post_chats_chat_messages,
    post_chats_chat_read,
)
from kidoku_client.api.items import get_items_item, put_items_item


def chat(client: Client) -> None:
    name = "dm:alice,ボブ/2"
    draft = models.SendMessage(sender="alice", body={"text": "Hello"})
    sent = post_chats_chat_messages.sync(name, client=client, body=draft)
    assert isinstance(sent, models.Message), sent
    assert get_chats_chat_members_user.sync(name, "ボブ/2", client=client).unread == 1
    page = get_chats_chat_messages.sync(name, client=client, limit=10)
    assert [(each.id, each.body) for each in page.messages] == [(sent.id, {"text": "Hello"})]
    read = models.Read(user="ボブ/2", up_to=sent.id)
    assert post_chats_chat_read.sync(name, client=client, body=read).unread == 0
    assert get_chats_chat.sync("nowhere", client=client).code == "chat_not_found"


def sale(client: Client) -> None:
    put_items_item.sync("sneakers", client=client, body=models.PutItem(stock=100))
    order = models.NewRequest(user="alice", item="sneakers")
    held = post_cart_requests.sync(client=client, body=order, idempotency_key="1", prefer="wait=5")
    assert (held.status, held.hold) == ("succeeded", "held"), held
    assert post_cart_requests_id_checkout.sync(held.id, client=client).hold == "sold"
    assert get_items_item.sync("sneakers", client=client).available == 99


def main(url: str) -> None:
    with Client(base_url=url, raise_on_unexpected_status=True) as client:
        chat(client)
        sale(client)
        assert get_admin_status.sync(client=client).cart_home == "tokyo"
    print("The generated client works.")


if __name__ == "__main__":
    main(sys.argv[1])
