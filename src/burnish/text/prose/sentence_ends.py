"""Whether a full stop ends its sentence, or only an abbreviation, an initial or an ordinal.

sentencex knows each language's abbreviations. It is shown only the words beside the stop: given a whole text, it pairs
up quotation marks across markup, and one stray mark joins many sentences.
"""

import re
from collections import Counter
from functools import lru_cache

from burnish.text.patterns import regex

NEIGHBOURHOOD = 120
_COMMON_WORDS = {
    "en": "the and of to is are was that with for it this you",
    "de": "der die das und ist sind nicht mit für ein eine im zum zur vom wir sie auf den dem von bei auch gilt",
    "fr": "le la les des et est sont une pour dans nous vous du au aux pas voir sur",
    "es": "el los las y por para una del está según",
    "it": "il gli che è della di sono nel anche",
    "pt": "não uma são com os ao em",
    "nl": "het een van niet zijn voor wij ook",
    "pl": "się nie jest że oraz dla",
}
_LANGUAGE_OF_WORD = {word: language for language, words in _COMMON_WORDS.items() for word in words.split()}
_SCRIPTS = {"ru": regex(r"[\u0400-\u04ff]"), "el": regex(r"[\u0370-\u03ff]"), "ar": regex(r"[\u0600-\u06ff]")}
_WORD = regex(r"\w+")
_LAST_WORD = regex(r"[\w.\u0900-\u097f]*\Z")
_NEXT_WORD = regex(r"\w{1,20}")
# What sentencex cuts after: an initial, "e.g.", a list's number, and some titles.
_SHORTENED = regex(
    r"(?:(?<![\w'’])[A-ZÀ-ÞΑ-ΩА-Я\u0621-\u064a]|\b[^\W\d]\. ?[^\W\d]|(?:^|\n)[ \t]*\d+|\b(?:vs|cf|Mme|Mlle|MM)"
    r"|(?<!\S)(?:डॉ|डा|प्रो|पं|रु|श्री))\Z"
)
_GERMAN_ORDINAL = regex(
    r"\b(?:d(?:er|ie|as|e[mns])|[aiu]m|zu[mr]|vom|beim|ins|(?:sein|ihr|unser|jed|ein)e[mnrs]?) \d{1,3}\Z", re.I
)


def ends_sentence(text: str, stop: int, following: int) -> bool:
    """Whether the full stop at `stop` ends a sentence. The next word starts at `following`."""
    before = text[max(0, stop - 24) : stop]
    if _SHORTENED.search(before):
        return False
    last = _LAST_WORD.search(before)
    if not last or not last[0]:
        return True
    language = _language(text[max(0, stop - NEIGHBOURHOOD) : stop + NEIGHBOURHOOD], last[0])
    if language == "de" and _GERMAN_ORDINAL.search(before):
        return False
    # Many English words, such as "no" and "may", are also listed as abbreviations.
    if language == "en" and last[0].isalpha() and last[0].islower() and text[following : following + 1].isupper():
        return True
    word = _NEXT_WORD.match(text, following)
    return _cuts(language, last[0], word[0] if word else "Then")


def _language(nearby: str, word: str) -> str:
    """Guess the language from the word's script, else from the common words near it."""
    for language, script in _SCRIPTS.items():
        if script.search(word):
            return language
    votes = Counter(filter(None, map(_LANGUAGE_OF_WORD.get, _WORD.findall(nearby.lower()))))
    return max(_COMMON_WORDS, key=votes.__getitem__)


@lru_cache(maxsize=4096)
def _cuts(language: str, last: str, following: str) -> bool:
    import sentencex

    return len(sentencex.segment(language, f"So it {last}. {following} it")) > 1
