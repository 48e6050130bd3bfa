"""Runs real agent hosts in a sandbox, against a model whose every answer a test scripts."""
