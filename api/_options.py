"""Which of a call's keywords go to reading, to training and to the story."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from inspect import Parameter, signature
from typing import Any

from .corpus.errors import unknown_option
from .corpus.options import ReadOptions

READING = tuple(item.name for item in fields(ReadOptions) if item.name != "preset")

# A user's story may have had any other name as an argument before it became an option, and then it keeps that name.
NEVER_A_STORYS = frozenset(
    [
        "source",
        "corpus",
        "model",
        "preset",
        "seed",
        "progress",
        "words",
        "sentences",
        "top_words",
        "against",
        "query",
        "method",
        "redundancy",
        "inference",
        "device",
        "steps",
        "tolerance",
        "batch_size",
        "threads",
        "checkpoint",
        "checkpoint_seconds",
        "resume",
        "callback",
        "log",
        "language",
        "stemmer",
        "stop_words",
        "extra_stop_words",
        "tokenizer",
        "min_count",
        "min_documents",
        "text_field",
        "group_field",
        "ranges",
        "keywords",
        "keyword_fields",
        "keep_duplicates",
        "encoding",
        "sheet",
        "processes",
    ]
)


@dataclass(frozen=True)
class Options:
    """The keywords that a caller gave, as the function's own and the story's."""

    own: dict[str, Any]
    story: dict[str, Any]

    @classmethod
    def of(cls, function: Callable[..., Any], values: Mapping[str, Any], story: Any) -> "Options":
        """`values` are the locals on entering `function`, whose `**arguments` are for the `story`, if there is one."""
        keywords = {n: p.default for n, p in signature(function).parameters.items() if p.kind is Parameter.KEYWORD_ONLY}
        own = {name: values[name] for name, default in keywords.items() if values[name] is not default}
        taken = () if story is None else story.argument_names
        arguments = {name: own.pop(name) for name in list(own) if name in taken and name not in NEVER_A_STORYS}
        if "topics" in own:
            arguments["topics"] = own.pop("topics")
        if story is not None and not story.takes_any_argument:
            _refuse_unknown(function.__name__, values["arguments"], [*keywords, *taken], story)
        return cls(own, arguments | values["arguments"])

    def among(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: self.own[name] for name in names if name in self.own}


def _refuse_unknown(function: str, given: Iterable[str], known: list[str], story: Any) -> None:
    """Now, and not after the documents have been read without the option that was meant."""
    from .models import StoryError

    for name in given:
        if name not in known:
            own = ", ".join(story.argument_names) or "none"
            message = unknown_option(function, name, known)
            if not message.endswith("?"):
                message = f"{function} has no option {name!r}, and the story '{story.name}' has only: {own}"
            raise StoryError(message)
