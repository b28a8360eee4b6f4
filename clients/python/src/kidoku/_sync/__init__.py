"""The blocking half: it carries out what `_policy` decides, with threads and `httpx.Client`."""
