"""Made-up notes whose word frequencies fall off as a real project's do."""

import itertools
import random

_SUBJECTS = """invoice cache queue worker session token deploy schema index search upload report
billing gateway webhook ledger scheduler export parser router mailer storage login""".split()  # noqa: SIM905
_VERBS = "retries stores rejects batches rotates validates compresses streams signs expires".split()  # noqa: SIM905
_SYLLABLES = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]


def notes(count, seed=0):
    """Yields (title, body). Each title holds a word that no other note has."""
    rng = random.Random(seed)
    names = ["".join(parts) for parts in itertools.product(_SYLLABLES, repeat=3)]
    rng.shuffle(names)
    jargon, unique = names[:20_000], names[20_000:]
    odds = list(itertools.accumulate(1 / rank for rank in range(1, len(jargon) + 1)))
    for number in range(count):
        subject, other = rng.sample(_SUBJECTS, 2)
        words = rng.choices(jargon, cum_weights=odds, k=12)
        name = f"{unique[number]}x"
        body = (
            f"The {name} {subject} {rng.choice(_VERBS)} each {other} after {rng.randint(2, 900)} "
            f"seconds, because {' '.join(words[:6])} failed in production. "
            f"Apply this when changing {' '.join(words[6:])}."
        )
        yield f"{name} {subject}", body
