"""What memory learns from sessions, and the user's review of it.

`summarize` asks a model, `extraction` holds its answer to the evidence, `consolidation` saves what
is new and sure, and `review` puts the rest to the user. `reflection` needs no model.
"""
