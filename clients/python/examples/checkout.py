from kidoku import Kidoku

with Kidoku(["http://127.0.0.1:7700", "http://127.0.0.1:7701"]) as kidoku:
    kidoku.put_item("jacket", stock=100)
    line = kidoku.create_request(user="alice", item="jacket", wait=10)
    if line["status"] != "succeeded":
        raise SystemExit(f"No jacket: {line.get('reason') or line['status']}")
    order = kidoku.put_order(f"order-{line['id']}", user="alice", requests=[line["id"]])
    # Charge the buyer here, with the order's name as the payment's idempotency key.
    print(kidoku.confirm_order(order["order"])["status"])
