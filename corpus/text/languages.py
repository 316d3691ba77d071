"""Languages, and a guess at which one a text is in."""

import re
from collections.abc import Mapping

from ..errors import InputError
from .stop_words import common_words

# A language is stemmed if Snowball has a stemmer of its name.
LANGUAGES = {
    "af": "afrikaans", "ar": "arabic", "bg": "bulgarian", "bn": "bengali", "ca": "catalan", "cs": "czech",
    "da": "danish", "de": "german", "el": "greek", "en": "english", "eo": "esperanto", "es": "spanish",
    "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish", "fr": "french", "ga": "irish", "he": "hebrew",
    "hi": "hindi", "hr": "croatian", "hu": "hungarian", "hy": "armenian", "id": "indonesian", "it": "italian",
    "ja": "japanese", "ko": "korean", "lt": "lithuanian", "lv": "latvian", "ms": "malay", "ne": "nepali", "nl": "dutch",
    "no": "norwegian", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sk": "slovak",
    "sl": "slovenian", "sr": "serbian", "st": "sesotho", "sv": "swedish", "sw": "swahili", "ta": "tamil", "th": "thai",
    "tl": "tagalog", "tr": "turkish", "uk": "ukrainian", "ur": "urdu", "vi": "vietnamese", "yi": "yiddish",
    "zh": "chinese",
}  # fmt: skip

_SCRIPTS = {
    "ja": "[\u3041-\u30ff]", "zh": "[\u4e00-\u9fff]", "ko": "[\uac00-\ud7af]", "th": "[\u0e00-\u0e7f]",
    "uk": ".*[іїєґ]",
}  # fmt: skip
WITHOUT_SPACES = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")  # Thai, Lao, Burmese, Khmer


def language_code(language: str) -> str:
    """Return the two-letter code for a code, a locale or an English name."""
    key = str(language).strip().lower()
    code = re.split("[-_]", key)[0].replace("nb", "no")
    if code in LANGUAGES:
        return code
    for code, name in LANGUAGES.items():
        if name == key:
            return code
    raise InputError(
        f"unknown language {language!r}; choose one of {', '.join(sorted(LANGUAGES.values()))}. "
        "For another, leave out --language and give --stemmer none --stop-words FILE"
    )


def likelier_language(word_counts: Mapping[str, int], code: str) -> str | None:
    """Return the language of these words if it is plainly not `code`. Pass the commonest few hundred."""
    total = sum(word_counts.values())

    def share(language: str) -> float:
        if language in _SCRIPTS:
            weight = 3 if language in ("ja", "uk") else 1  # most of their letters are Chinese or Russian ones
            return weight * sum(n for word, n in word_counts.items() if re.match(_SCRIPTS[language], word)) / total
        common = common_words(language)
        return sum(n for word, n in word_counts.items() if word in common and not word.isdigit()) / total

    if total < 20 or (code == "en" and share(code) > 0.25):
        return None
    best = max(LANGUAGES, key=share)
    return best if share(best) > max(0.25, 2 * share(code)) else None
