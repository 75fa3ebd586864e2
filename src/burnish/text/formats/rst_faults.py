"""Have docutils find the faults of some reST, with the roles and directives of Sphinx and others let through.

Nothing is registered with docutils, since the user's own checks may use it in this process.
"""

import re
from functools import cache, lru_cache
from typing import Any

from burnish.text.formats.base import Fault, shown
from burnish.text.patterns import regex

_WORDED = "note|warning|tip|hint|important|caution|danger|attention|error|admonition|topic|rubric|table|list-table"
_WITH_OPTIONS = r"(?:\n\1 +:\S.*)*"
_CODE = regex(r"^( *)\.\. (?:code|code-block|sourcecode|math)::.*" + _WITH_OPTIONS, re.M)
# The head of any other directive goes, so that none reads a file or defines a role. Prose in it is read as a quotation.
_OTHER_DIRECTIVE = regex(
    rf"^( *)\.\. (?!(?:{_WORDED}|image|figure|code)::)(?P<name>[\w:.+-]+)::(?: .*)?$(?:\n\1 +\S.*)*", re.M
)
_HOLDS_PROSE = regex(
    r"(?:\w+:)?(?:auto)?(?:module|function|class|method|attribute|data|exception|option|envvar|describe)|version\w+"
    r"|deprecated|seealso|todo|glossary|only|tab|tab-\w+|dropdown|sidebar|container|epigraph"
)
# docutils takes these for comments or plain text.
_SPOILT_DIRECTIVE = regex(
    rf"^ *(?:\.\. (?:{_WORDED}|seealso|code-block|image|figure|toctree|include|math):(?!:)"
    r"|\.\.[\w-]+::|\.\. [\w-]+::[^\s:])",
    re.M,
)
_NUMBER = regex(r'\d+|"[^"]*"')
WARNING = 2


@lru_cache(maxsize=4096)
def faults_in(part: str) -> list[Fault]:
    from docutils import nodes, utils
    from docutils.parsers import rst

    faults = [
        Fault("directive", f'{shown(found[0])} is no directive; write two dots, a space, its name and ":: "')
        for found in _SPOILT_DIRECTIVE.finditer(part)
    ]
    source = _OTHER_DIRECTIVE.sub(_stand_in, _CODE.sub(r"\1.. code::", part))
    inliner: Any = rst.states.Inliner()
    inliner.interpreted = lambda source, text, role, line: ([nodes.inline(source, text)], [])
    tree, messages = utils.new_document("", _settings()), list[Any]()
    tree.reporter.attach_observer(messages.append)
    try:
        rst.Parser(inliner=inliner).parse(source, tree)
    except RecursionError:
        return faults
    lines = source.split("\n")
    for message in messages:
        said = " ".join(message[0].astext().split()).rstrip(".")
        if message["level"] >= WARNING or "title underline" in said:
            near = "\n".join(lines[max(0, (message.get("line") or 1) - 2) :]).strip()
            faults.append(Fault(_NUMBER.sub("", said), f'docutils says "{said}", at {shown(near)}'))
    for text in () if messages else tree.findall(nodes.Text):
        if isinstance(text.parent, nodes.paragraph | nodes.inline) and re.search(r"(?<!\0)`", text):
            advice = 'close its markup, and put a space or "\\ " between that and a word'
            faults.append(Fault("backquote", f"a ` would be printed in {shown(text.astext())}; {advice}"))
    return faults


def _stand_in(directive: re.Match[str]) -> str:
    """An empty comment, which ends what came before. With words after it, it hides the content, which may be code."""
    return f"{directive[1]}..{'' if _HOLDS_PROSE.fullmatch(directive['name']) else ' hidden'}\n"


@cache
def _settings() -> Any:
    from docutils import frontend
    from docutils.parsers import rst

    settings = frontend.get_default_settings(rst.Parser)
    settings.report_level = settings.halt_level = 5
    settings.file_insertion_enabled = settings.raw_enabled = False
    return settings
