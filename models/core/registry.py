"""Finding a story: by name, in a user's file, or as an object."""

import dataclasses
import functools
import importlib
import runpy
from collections.abc import Callable
from pathlib import Path

from .story import Learned, Story, StoryError

STORY_NAMES = ("contrast", "dtm-sage", "dtm-dirichlet", "lda", "sage", "dualsum", "aspects")
OTHER_STORIES = ("kinds", "clusters")  # these do not observe word counts, and have fitting code of their own


def get_story(model: str | Story | Callable[..., Learned]) -> Story:
    """A bundled story's name, "file.py:name" (which runs the file), a `Story`, or a bare model function."""
    if isinstance(model, Story):
        return model
    if callable(model):
        return Story(model)
    if model in (*STORY_NAMES, *OTHER_STORIES):
        return _bundled(model)
    if isinstance(model, str) and (model.endswith(".py") or ".py:" in model):
        path, _, name = model.rpartition(":") if ".py:" in model else (model, "", "story")
        return _from_file(Path(path), name)
    raise StoryError(f"there is no story {model!r}; choose from {', '.join(STORY_NAMES)}, or give FILE.py:NAME")


def story_source(name: str) -> str:
    """A bundled story's file, which runs as it is from anywhere."""
    if name not in (*STORY_NAMES, *OTHER_STORIES, "units"):
        raise StoryError(f"there is no story {name!r}; choose from {', '.join(STORY_NAMES + OTHER_STORIES)}, units")
    file = "units/story.py" if name == "units" else f"{_module(name)}.py"
    return (Path(__file__).parents[1] / file).read_text(encoding="utf-8")


@functools.cache
def _bundled(name: str) -> Story:
    return dataclasses.replace(importlib.import_module(f"..{_module(name)}", __package__).story, name=name)


def _module(name: str) -> str:
    return name.replace("-", "_")


def _from_file(path: Path, name: str) -> Story:
    if not path.is_file():
        raise StoryError(f"{path}: no such file")
    try:
        found = runpy.run_path(str(path)).get(name)
    except Exception as error:
        raise StoryError(f"{path}: running it raised {type(error).__name__}: {error}") from error
    if not isinstance(found, Story) and not callable(found):
        raise StoryError(f"{path} has no story named '{name}'; end it with `{name} = Story(model, guide)`")
    return dataclasses.replace(get_story(found), name=f"{path}:{name}")
