"""The weights of the signals in `relevance.py`. `benchmarks.fit` writes this."""

WEIGHTS: dict[str, dict[str, float]] = {
    "note by words": {
        "base": -3.68,
        "shared": 3.09,
        "heading_said": 3.4,
        "pairs": 1.03,
        "rival_shared": -1.82,
        "is_question": 0.66,
        "has_when": -0.46,
        "share": 0.14,
    },
    "note by meaning": {
        "base": -4.02,
        "shared": 1.74,
        "rival_shared": -0.95,
        "is_question": 0.6,
        "has_when": -0.56,
        "cosine": 8.97,
        "when_cosine": 7.48,
        "rival_cosine": -9.05,
    },
    "history by words": {"base": -5.55, "shared": 1.77, "line_shared": 1.49, "share": 2.04},
    "history by meaning": {
        "base": -5.82,
        "shared": 1.39,
        "line_shared": 1.15,
        "share": 1.61,
        "cosine": 3.22,
    },
}
