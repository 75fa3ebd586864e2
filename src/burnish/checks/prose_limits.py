"""Checks that count: a limit on words, and terms that must not be used. They read prose, and no code."""

import re
from collections.abc import Iterator, Sequence

from burnish.checks.base import CheckContext
from burnish.core.budget import require_count
from burnish.core.errors import UsageError
from burnish.core.findings.finding import Finding, Report
from burnish.text.draft import Draft
from burnish.text.formats import document, documents_in
from burnish.text.prose.words import words_in

_BETWEEN_WORDS = r"(?!\s*\n\s*\n)[*_~\]]*\s[\s>]*[*_~\[]*"
"""White space within a paragraph, and the marks of emphasis, a link or a quotation."""


class WordLimit:
    name = "max-words"

    def __init__(self, most: int) -> None:
        require_count(self.name, most, 1)
        self.most = most

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        count = sum(len(words_in(prose)) for _, prose in _prose_of(draft, self.name, context))
        over = count - self.most
        if over <= 0:
            return Report()
        message = f"It has {count:,} words, and the limit is {self.most:,}. Cut {over:,} or a few more"
        return Report([Finding(message, rule=self.name, amount=over, intent="shorten")])


class Ban:
    name = "ban"

    def __init__(self, terms: Sequence[str]) -> None:
        if not all(isinstance(term, str) and term.strip() for term in terms):
            raise UsageError("--ban needs a word or a phrase")
        self.terms = tuple(terms)

    async def measure(self, draft: Draft, context: CheckContext) -> Report:
        pattern = re.compile("|".join(map(_as_whole_words, sorted(self.terms, key=len, reverse=True))), re.I)
        findings = []
        for path, prose in _prose_of(draft, self.name, context):
            file = draft.files[path]
            for found in pattern.finditer(prose):
                line, term = file.line_at(found.start()), " ".join(found[0].split())
                column, quote = found.start() - file.line_starts[line - 1] + 1, file.text[found.start() : found.end()]
                message = f'"{term}" must not be used'
                findings.append(Finding(message, path=path, line=line, column=column, quote=quote, intent="replace"))
        return Report(findings)


def _as_whole_words(term: str) -> str:
    """A pattern for the term. In scripts with no spaces, any place may be a word's edge."""
    pattern = _BETWEEN_WORDS.join(re.sub("['’]", "['’]", re.escape(word)) for word in term.split())
    is_unspaced = len(words_in(term)) > len(term.split())
    return pattern if is_unspaced else rf"(?<![^\W_]){pattern}(?![^\W_])"


def _prose_of(draft: Draft, flag: str, context: CheckContext) -> Iterator[tuple[str, str]]:
    documents = documents_in(draft)
    if context.first and not documents:
        raise UsageError(f"--{flag} reads prose, and the draft holds no document")
    return ((path, document(path, file.text).prose_in_place) for path, file in documents.items())
