from kidoku import Kidoku

with Kidoku(["http://127.0.0.1:7700", "http://127.0.0.1:7701"]) as kidoku:
    kidoku.put_chat("lunch", members=["alice", "bob"])
    kidoku.send_message("lunch", sender="alice", body={"text": "Ramen?"})
    for row in kidoku.list_inbox("bob", unread=True):
        print(row["chat"], "has", row["unread"], "unread")
    for message in kidoku.messages_before("lunch", for_="bob"):
        print(message["sender"], "says", message["body"])
    kidoku.mark_read("lunch", user="bob")
