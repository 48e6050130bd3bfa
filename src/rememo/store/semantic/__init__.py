"""Search by meaning, with the optional extra `[semantic]`. Only `loaded` and `embedder` need it."""
