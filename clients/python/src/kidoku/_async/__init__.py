"""The asyncio half: it carries out what `_policy` decides, with `httpx.AsyncClient`."""
