"""The weights of the signals in `relevance.py`. `benchmarks.fit` writes this."""

WEIGHTS: dict[str, dict[str, float]] = {
    "note by words": {
        "base": -3.68,
        "shared": 3.09,
        "heading_said": 3.4,
        "pairs": 1.03,
        "rival_shared": -1.82,
        "is_question": 0.66,
        "has_when": -0.47,
        "share": 0.15,
    },
    "note by meaning": {
        "base": -4.2,
        "shared": 1.03,
        "heading_said": 1.13,
        "pairs": 1.06,
        "rival_shared": -1.34,
        "is_question": 0.67,
        "has_when": -0.65,
        "unshared": 0.42,
        "cosine": 8.22,
        "when_cosine": 7.54,
        "rival_cosine": -8.82,
    },
    "history by words": {"base": -4.54, "shared": 1.64, "line_shared": 1.41, "share": 1.02},
    "history by meaning": {
        "base": -4.74,
        "shared": 1.28,
        "line_shared": 1.08,
        "share": 0.59,
        "cosine": 2.98,
    },
}
