"""Prose of no known format, which may yet be laid out as Markdown or reST. Nothing in it counts as malformed."""

import re
from functools import cached_property

from burnish.text.draft import Span
from burnish.text.formats.base import Document
from burnish.text.formats.markdown import Markdown
from burnish.text.formats.outline import Outline
from burnish.text.formats.rst import Rst
from burnish.text.patterns import regex

_LOOKS_LIKE_RST = regex(r"^\.\. \S|\S *\n(?:~{4,}|\^{4,}) *$", re.M)


class Plain(Document):
    @cached_property
    def outline(self) -> Outline:
        is_rst = _LOOKS_LIKE_RST.search(self.text) and not self.path.lower().endswith(".ipynb")
        return (Rst if is_rst else Markdown)(self.path, self.text).outline

    def code_in(self, part: str) -> list[Span]:
        return Markdown(self.path, part).code_in(part)

    @cached_property
    def programs(self) -> list[Span]:
        """None, since a block in a prompt may hold slots."""
        return []
