"""Gettext catalogues. Each msgstr is prose. Its msgid, slots, plural forms and quoting must survive."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from burnish.text.draft import Span, split_lines
from burnish.text.formats.base import Document, Fault, Loss, shown
from burnish.text.patterns import regex
from burnish.text.prose.facts import facts, without_code_spans

_LINE = regex(r"(?P<keyword>msgctxt|msgid_plural|msgid|msgstr(?:\[\d+\])?)?\s*(?P<string>.*)", re.S)
_STRINGS = regex(r"""(?:"(?:[^"\\]|\\[abfnrtvx0-7\\"'?])*+"\s*)++""")
_STRING = regex(r'"((?:[^"\\]|\\.)*+)"')
_PLURALS = regex(r"nplurals *= *(\d{1,2})")
_PRINTF = (
    r"%(?:\((?P<name>[^()]{1,80})\)|(?P<position>\d)\$)?[-+#0]*[\d*]*(?:\.[\d*]+)?(?:hh?|ll?|[zjt])?(?P<type>[%s])"
)
_BRACES = r"(?<!\{)\{(?P<field>[\w.\[\]]{0,80})(?:![rsa])?(?::[^{}\s]{0,20})?\}|\{\{ *(?P<variable>[\w.]{1,80}) *\}\}"
_FLAGGED_SLOT = regex(rf"%%|{_PRINTF.replace('[%s]', '[diouxXeEfFgGcrsp@]')}|{_BRACES}")
_NUMBERED_FLAG = regex(r"(?<!no-)(?:qt|kde|kde-kuit)-format")
_PRINTF_FLAG = regex(r"(?<![\w-])(?:c|objc|python|php)-format")
_LIKELY_SLOT = regex(rf"%%|(?:(?<![\d%])|(?=%\()){_PRINTF.replace('[%s]', '[dsf]')}(?:(?![a-z])|(?<=\).))|{_BRACES}")
_ICU_CHOICE = regex(r"\{\w+, *(?:plural|selectordinal) *,")
_ICU_BRANCH = regex(r"(?:\b(?:zero|one|two|few|many|other)|=\d+) *\{")
_QUOTING = 'put each line of a string in double quotes, and write \\" for a quote within it'


@dataclass
class _Entry:
    start: int
    end: int = 0
    flags: str = ""
    strings: dict[str, str] = field(default_factory=dict)
    """By keyword, with their escapes as written."""
    bad_lines: list[str] = field(default_factory=list)

    @property
    def key(self) -> tuple[str | None, ...]:
        return tuple(map(self.strings.get, ("msgctxt", "msgid", "msgid_plural")))

    @property
    def source(self) -> str:
        return self.strings.get("msgid", "")

    @property
    def translations(self) -> dict[str, str]:
        return {keyword: text for keyword, text in self.strings.items() if keyword.startswith("msgstr")}

    def slots(self, text: str) -> dict[str, str]:
        """Each slot as it is written, by what it is filled with. `%2$s` is the same as a second `%s`."""
        is_flagged = re.search(r"(?<![\w-])(?!no-)[\w-]+-format", self.flags)
        if "no-" in self.flags and not is_flagged:
            return {}
        if _NUMBERED_FLAG.search(self.flags):
            return {slot: slot for slot in re.findall(r"%L?[1-9]", text)}
        if _ICU_CHOICE.search(text):
            text = _ICU_BRANCH.sub(" ", text)
        found: dict[str, str] = {}
        for slot in _FLAGGED_SLOT.finditer(text) if is_flagged else _LIKELY_SLOT.finditer(without_code_spans(text)):
            if slot["type"]:
                found[f"%{slot['name'] or slot['position'] or len(found) + 1} {slot['type']}"] = slot[0]
            elif slot[0] != "%%":
                found[slot["field"] or slot["variable"] or str(len(found))] = slot[0]
        return found


class Po(Document):
    has_records = True
    escaped_quote = r'\\.|(?:msg[\w\[\]]+ +|\n)"'

    @cached_property
    def _entries(self) -> list[_Entry]:
        return [entry for entry in _read(self.text) if entry.strings or entry.bad_lines]

    @property
    def _is_template(self) -> bool:
        return self.path.lower().endswith(".pot")

    def unit_starts(self, part: str) -> list[int]:
        return [entry.start for entry in _read(part)]

    def key(self, record: str) -> str:
        return repr(_read(record)[0].key)

    def prose(self, part: str) -> str:
        if self._is_template:
            return "\n".join(entry.source for entry in _read(part))
        return "\n".join(text for entry in _read(part) for text in entry.translations.values())

    def facts(self, part: str) -> list[str]:
        found = []
        for entry in _read(part):
            said = facts(" ".join(entry.translations.values()).replace("\\n", " ").replace('\\"', '"'))
            found += facts(entry.source) if self._is_template else said
        return found

    def slots(self, part: str) -> list[str]:
        """Always empty, since `find_faults` compares the slots entry by entry."""
        return []

    def find_faults(self) -> Iterator[Fault]:
        header = next((entry for entry in self._entries if not entry.source), None)
        plurals = _PLURALS.search(header.strings.get("msgstr", "")) if header else None
        seen = set()
        for entry in self._entries:
            name = shown(entry.source)
            if entry.bad_lines:
                yield Fault("syntax", f"the line {shown(entry.bad_lines[0])} is malformed; {_QUOTING}", hides=True)
            elif "msgid" not in entry.strings or not entry.translations:
                yield Fault("syntax", f"the entry {name} needs both its msgid and its msgstr", hides=True)
            elif entry.key in seen:
                yield Fault(f"twice {entry.key}", f"the msgid {name} stands twice; keep one entry for it")
            else:
                yield from _form_faults(entry, int(plurals[1]) if plurals else None)
                yield from _slot_faults(entry)
            seen.add(entry.key)

    def losses(self, new: Self) -> Iterator[Loss]:
        if any(entry.bad_lines for entry in self._entries):
            return
        if self._is_template:
            yield from _lost_from_template(self._entries, new._entries)
            return
        now = {entry.key: entry for entry in new._entries}
        is_rewritten = bool(now.keys() - {entry.key for entry in self._entries})
        for entry in self._entries:
            if entry.key in now:
                yield from _lost_from_plural(entry, now[entry.key])
                continue
            reason = (
                f"it loses or changes the msgid {shown(entry.source)}, which the program looks up; edit only msgstr"
            )
            yield Loss(reason, None if is_rewritten else Span(entry.start, entry.end))


def _read(text: str) -> list[_Entry]:
    """The entries, each with the comments above it and the blank lines below it."""
    entries, keyword, at = [_Entry(0)], "", 0
    for raw in split_lines(text):
        line = raw.strip()
        starts_entry = line.startswith(("#", "msgctxt", "msgid ", 'msgid"'))
        if starts_entry and (entries[-1].translations or (line[0] == "m" and "msgid" in entries[-1].strings)):
            entries.append(_Entry(at))
            keyword = ""
        entry = entries[-1]
        entry.end = at = at + len(raw)
        if line.startswith("#,"):
            entry.flags += line
        elif line and line[0] != "#" and (parts := _LINE.match(line)):
            is_repeated = parts["keyword"] in entry.strings
            keyword = parts["keyword"] or keyword
            if is_repeated or not keyword or not _STRINGS.fullmatch(parts["string"]):
                entry.bad_lines.append(line)
            entry.strings[keyword] = entry.strings.get(keyword, "") + "".join(_STRING.findall(parts["string"]))
    return entries


def _form_faults(entry: _Entry, plurals: int | None) -> Iterator[Fault]:
    name, forms = shown(entry.source), list(entry.translations)
    expected = ["msgstr"]
    if "msgid_plural" in entry.strings:
        is_translated = any(entry.translations.values())
        expected = [f"msgstr[{index}]" for index in range(plurals if plurals and is_translated else len(forms))]
    if forms != expected:
        yield Fault(f"forms {entry.key}", f"the entry {name} needs exactly {', '.join(expected)}")
    if any(entry.translations.values()) and not all(entry.translations.values()):
        yield Fault(f"half {entry.key}", f"the entry {name} is half translated; fill in each of {', '.join(forms)}")
    for text in entry.translations.values():
        if entry.source and text and text.endswith("\\n") != entry.source.endswith("\\n"):
            yield Fault(f"line end {entry.key}", f"the msgstr of {name} must end in \\n exactly if its msgid does")
        if entry.source and text and text.startswith("\\n") != entry.source.startswith("\\n"):
            yield Fault(
                f"line start {entry.key}", f"the msgstr of {name} must start with \\n exactly if its msgid does"
            )


def _slot_faults(entry: _Entry) -> Iterator[Fault]:
    plural = entry.strings.get("msgid_plural")
    needed = entry.slots(plural or entry.source)
    known = entry.slots(entry.source) | needed
    if not entry.source or not (known or "-format" in entry.flags):
        return
    for keyword, text in entry.translations.items():
        used = entry.slots(text)
        # The form for one or two may say its number in words.
        missing = needed.keys() - used.keys() if plural is None or keyword == max(entry.translations) else set()
        if text and (missing or used.keys() - known.keys()):
            wanted = " ".join(needed.values()) or "none"
            reason = f"the {keyword} of {shown(entry.source)} must have the slots of its msgid, unchanged: {wanted}"
            yield Fault(f"slots {entry.key} {keyword}", reason)
        if _PRINTF_FLAG.search(entry.flags) and _has_bare_percent(text) and not _has_bare_percent(entry.source):
            reason = f"the {keyword} of {shown(entry.source)} has a % that starts no slot; write %% for a percent sign"
            yield Fault(f"percent {entry.key} {keyword}", reason)


def _has_bare_percent(text: str) -> bool:
    return "%" in _FLAGGED_SLOT.sub("", text)


def _lost_from_template(old: list[_Entry], new: list[_Entry]) -> Iterator[Loss]:
    """Yield a loss for each slot that a .pot file's msgids lose.

    A reworded msgid cannot be told from another one, so slots are counted over the whole file. Nothing is reported if
    an entry was removed.
    """
    if len(new) < len(old):
        return
    had, has = (Counter(slot for entry in each for slot in entry.slots(entry.source).values()) for each in (old, new))
    lost, keys = had - has, {entry.key for entry in new}
    for entry in old:
        for slot in entry.slots(entry.source).values():
            if slot in lost and entry.key not in keys:
                reason = f"the msgid {shown(entry.source)} loses the slot {slot}; keep it unchanged"
                yield Loss(reason, Span(entry.start, entry.end))


def _lost_from_plural(old: _Entry, new: _Entry) -> Iterator[Loss]:
    if "msgid_plural" not in old.strings or old.strings == new.strings:
        return
    known = old.slots(old.strings["msgid_plural"])
    for keyword, text in new.translations.items():
        for slot in (old.slots(old.strings.get(keyword, "")).keys() & known.keys()) - old.slots(text).keys():
            if text:
                yield Loss(f"the {keyword} of {shown(old.source)} loses the slot {known[slot]}; keep it unchanged")
