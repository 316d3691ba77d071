"""Keep the names of the user's folders out of results and saved files, which get passed on."""

import re
from collections.abc import Collection
from typing import Any

# The folders of a path from the root, the home folder or a parent. Their names may hold spaces, but a name that ends
# in one, or holds a file's ending and goes on, is the sentence around the path.
_FOLDER = r"""(?:(?!: |\.[A-Za-z]\w*[\s:#,;'"”)])[^/\\\n]){1,255}(?<![\s'"“(=])[/\\]+"""
_FOLDERS = re.compile(rf"""(?<![^\s'"“(=])(?:[A-Za-z]:|~|\.\.|\\)?[/\\](?:{_FOLDER})+(?=\S)""")


def without_folders(value: Any, groups: Collection[str] = ()) -> Any:
    """Cut each absolute path in a string, or in nested lists and dicts of them, to its last part.

    A folder named after one of `groups` stays, with those below it.

    >>> without_folders({"source": "/home/ann/papers/bees/2019/a.pdf", "model": "/home/ann/story.py"}, ["bees"])
    {'source': 'bees/2019/a.pdf', 'model': 'story.py'}
    """

    def kept(found: re.Match[str]) -> str:
        folders = re.split(r"[/\\]+", found[0])
        starts = [place for place, folder in enumerate(folders) if folder in groups]
        return "/".join(folders[starts[-1] :]) if starts else ""

    if isinstance(value, dict):
        return {key: without_folders(item, groups) for key, item in value.items()}
    if isinstance(value, list):
        return [without_folders(item, groups) for item in value]
    return _FOLDERS.sub(kept, value) if isinstance(value, str) and ("/" in value or "\\" in value) else value
