"""Stop words: function words only, because "text", "system" or "state" can be what sets a group apart.

The lists in this folder are model-written, because Stopwords ISO's hold nouns such as "Mensch", "trabajo", "état" and
"жизнь". A form that is as often a noun stays out: "estado", "stato".
"""

import functools
from importlib import resources

from ..repairs import word_set

_CHINESE_CONTENT_WORDS = word_set("结果 对比 替代 本地 当地 依据 个别 全体 人们 开始")
# Papers in any language have English abstracts, titles and quotations.
_QUOTED_ENGLISH = word_set("the of and in to for with from that this which was")


@functools.cache
def default_stop_words(code: str) -> frozenset[str]:
    """Our own list where there is one, else Stopwords ISO's."""
    return _QUOTED_ENGLISH | (_own_list(code) or common_words(code) - _CHINESE_CONTENT_WORDS)


@functools.cache
def common_words(code: str) -> frozenset[str]:
    """The widest list at hand of words that any text in a language has. They tell the language, and prose."""
    if code == "en":
        return _own_list(code)
    import stopwordsiso

    words = {word.lower() for word in stopwordsiso.stopwords(code)}
    if code == "ro":  # the list has the cedillas of old fonts, where today's text has commas below
        words |= {word.replace("ş", "ș").replace("ţ", "ț") for word in words}
    return _own_list(code) | words


def _own_list(code: str) -> frozenset[str]:
    file = resources.files(__name__) / f"{code}.txt"
    return word_set(file.read_text(encoding="utf-8") if file.is_file() else "")
