"""Every decision that the client makes, as plain code without I/O.

Retries, failover, tokens, paging and the loops are *flows*: generators that yield the `effects`
that they need, and are handed each one's result. `_sync` and `_async` only carry effects out, so
no rule is written twice, and a test can run any of them on a clock of its own.
"""
