"""The prompt templates, and the functions that load and render them."""

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from burnish.prompts.tags import escape

if TYPE_CHECKING:
    from jinja2 import Environment


def source(name: str) -> str:
    """The text of a file in this folder."""
    return (files("burnish.prompts") / name).read_text(encoding="utf-8")


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    # Every value passes through `escape`, so that users' text cannot pose as the prompt's own tags.
    return Environment(
        loader=FunctionLoader(source), undefined=StrictUndefined, trim_blocks=True, finalize=lambda v: escape(str(v))
    )


def render(name: str, **values: object) -> str:
    """Fill in a template. Every value is escaped."""
    return _environment().get_template(name).render(**values).strip()
