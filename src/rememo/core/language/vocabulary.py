"""What words say about a subject before any statistics: nothing, or little.

A store of three notes cannot tell that "file" is common and "invoice" is not.
"""

import json
from functools import cache, lru_cache
from pathlib import Path

from rememo.core.language.words import is_unspaced, words

_SURELY_ENGLISH, _SURELY_OTHER = 0.35, 0.2  # shares of a text's words that are on one list
_TERSE_ENGLISH = 0.5  # the share of function and everyday words, as in "add test for parser"
_ACCENTED = 0.4  # the share of words with other letters, beyond which a text is not English
_FEWEST_WORDS = 3  # from which a language can be told
_EVERYDAY = 0.25  # what an everyday word says, where any other says 1
_PAIR_OF_LETTERS = 0.35  # a Thai word is three or four of them; a CJK pair is mostly a word

# English has a list of its own: the library's drops "name", "home" and "page" as well.
STOP_WORDS = frozenset(
    """a about above after again against ago ahead all almost along already also although always am
    among an and another any anymore anyone anything anyway are aren around as at away back be
    because been before being below between both but by can cannot could couldn d did didn do does
    doesn doing don done down during each either else etc ever every everything few for from further
    get gets getting go goes going gone got had hadn has hasn have haven having he hello her here
    hers herself hey hi him himself his hmm how however i if in instead into is isn it its itself
    just let lets like ll lot m many may maybe me might mine more most much must my myself need
    needs neither no nor not nothing now of off oh ok okay on once one only onto or other others our
    ours ourselves out over own perhaps please quite rather re really s same shall she should
    shouldn since so some someone something still such sure t than thank thanks that the their
    theirs them themselves then there these they thing things this those though through thus to too
    under until up upon us ve very via want wants was wasn way we well were weren what whatever when
    where whether which while who whom whose why will with within without won would wouldn yeah yep
    yes yet you your yours yourself
    """.split()  # noqa: SIM905
)

EVERYDAY_WORDS = frozenset(
    """able actually add adds added adding agree agreed allow app application apply approach ask
    available bad based begin behavior behaviour best better big bit break breaking breaks bring
    broken bug bugs call called calls carry case cases cause change changed changes changing check
    checks choose chose class clean clear code codebase come comes command comment comments commit
    complete continue cool correct correctly create created current currently data day days decide
    decided decision default delete deleted describe detail details different directory easy edit
    end ensure error errors exactly example examples existing expect expected explain fail failed
    failing fails failure far feature file files find fine finish first fix fixed fixes fixing
    folder follow following found full function functions generate give given good great handle
    handling happen happened happens help idea implement implementation improve include info
    information input issue issues item items js keep kind know last later latest leave left less
    line lines list little logic long longer look looking looks made main make makes making mean
    means message method minor missing module morning move name named names never new next nice note
    notes number object old open option order output part pass passes passing people perfect pick
    place plan point possible problem proceed project properly put py question quick quickly read
    ready real reason refactor remember remove removed removing rename replace repo repository
    result results return returns revert reverted review right run running runs say second see seem
    seems set short show shows similar simple simplify single small sorry sound sounds src start
    step steps stop string stuff suggest summarise summarize summary support sure take task tell
    test testing tests text think three time times today top try trying ts turn two type undo
    understand update updated updates use used user users uses using value values variable version
    wait week whole work worked working works write writing written wrong year yesterday
    """.split()  # noqa: SIM905
)


def content_words(text: str) -> list[str]:
    """The text's words, less function words and CJK characters that are in one of its pairs."""
    found = words(text)
    unwanted = _function_words(found)
    unwanted |= {char for word in found if len(word) == 2 and is_unspaced(word) for char in word}
    return [word for word in found if word not in unwanted]


def _function_words(found: list[str]) -> set[str]:
    """Those of a text's words that only hold it together, in English and in its own language.

    Only one other list applies, since "die" and "log" mean nothing in some languages.
    """
    english = {word for word in found if word in STOP_WORDS}
    is_ascii = all(map(str.isascii, found))
    if is_ascii and (len(found) < _FEWEST_WORDS or _is_plainly_english(found)):
        return english
    present = set(found)
    other = max((present & listed for listed in _other_languages()), key=len)
    is_its_language = len(other - english) > len(english - other) and (
        not is_ascii or len(other) >= max(_SURELY_OTHER * len(found), 2)
    )
    other = other if is_its_language else {word for word in other if not word.isascii()}
    return english | other | {word for word in found if _is_grammar(word, other)}


def is_english(text: str) -> bool:
    """True unless its function words or its letters show otherwise."""
    found = words(text)
    is_accented = sum(not word.isascii() for word in found) > _ACCENTED * len(found)
    return not is_accented and len(_function_words(found) - STOP_WORDS) < 2


def _is_plainly_english(found: list[str]) -> bool:
    """Whether the other languages' lists, which take milliseconds to load, need not be asked."""
    function = len(STOP_WORDS.intersection(found))
    listed = len([word for word in found if word in STOP_WORDS or word in EVERYDAY_WORDS])
    return function >= _SURELY_ENGLISH * len(found) or listed > _TERSE_ENGLISH * len(found)


def _is_grammar(word: str, listed: set[str]) -> bool:
    """Whether it is a pair of characters that are both function words, or both hiragana."""
    return is_unspaced(word) and all(c in listed or "\u3041" <= c <= "\u309f" for c in word)


@cache
def _other_languages() -> list[frozenset[str]]:
    """The lists of `stopwordsiso`, read as data: importing it would double a hook's time."""
    from importlib.machinery import PathFinder

    package = PathFinder.find_spec("stopwordsiso")
    if not package or not package.origin:
        raise ModuleNotFoundError("No module named 'stopwordsiso'. Install rememo again.")
    lists = json.loads(Path(package.origin).with_name("stopwords-iso.json").read_bytes())
    return [frozenset(listed) for language, listed in lists.items() if language != "en"]


@lru_cache(maxsize=10_000)
def prior(word: str) -> float:
    """What a word says about a subject before any statistics, from 0 to 1."""
    if is_unspaced(word):
        return 1.0 if word >= "\u3040" else _PAIR_OF_LETTERS
    is_scrap = len(word) < 3 if word.isdigit() else len(word) == 1
    return _EVERYDAY if is_scrap or word in EVERYDAY_WORDS else 1.0
