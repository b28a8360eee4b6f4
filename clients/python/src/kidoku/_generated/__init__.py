"""What `tools/generate.py` writes from the OpenAPI description."""
