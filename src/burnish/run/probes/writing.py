"""Ask a model for probes."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from burnish.core.chat import Message, ModelClient, Prompt
from burnish.core.findings.finding import headline
from burnish.core.probes import Probe, ProbeRequest
from burnish.models.lookups import consult
from burnish.prompts import render
from burnish.prompts.tags import unescape, without_thoughts
from burnish.revisers.replies.parts import asks_of_reviser
from burnish.run.probes.showing import Site, ways_in
from burnish.text.draft import Draft, File
from burnish.text.line_ends import with_line_feeds
from burnish.workspace.files.references import References
from burnish.workspace.project import import_root

PROBES_AN_EDIT, MOST_PROBES, LONGEST_PROBE = 6, 24, 4000
MOST_SITES, MOST_CHARACTERS, MOST_FIXED = 8, 12_000, 5
_PROBE = re.compile(r"<probe>[ \t]*\n?((?:(?!<probe>).)*?)</probe>", re.S)
_FENCE = re.compile(r"\A```\w*\n(.*)\n```\Z", re.S)


def in_groups(sites: Sequence[Site]) -> Iterator[list[Site]]:
    """Yield the sites that share a request. They are in one language."""
    group: list[Site] = []
    for site in sorted(sites, key=lambda site: site.language):
        is_full = len(group) == MOST_SITES or sum(len(each.diff) for each in (*group, site)) > MOST_CHARACTERS
        if group and (is_full or site.language != group[0].language):
            yield group
            group = []
        group.append(site)
    if group:
        yield group


async def write_probes(
    client: ModelClient, request: ProbeRequest, sites: Sequence[Site], code: Draft, references: References
) -> list[Probe]:
    """Ask for the probes of one group of sites. The model may read the new `code` and the references."""
    files: Mapping[str, File] = {**references.files, **code.files}
    most = min(MOST_PROBES, PROBES_AN_EDIT * max(1, len({edit for site in sites for edit in site.edits})))
    asked = render(
        "to_probe.j2",
        language=sites[0].language,
        most=most,
        fixed=[headline(defect.finding)[:300] for defect in request.fixed[:MOST_FIXED]],
        sites=[(site, _module(site), ways_in(site, files)) for site in sites],
    )
    messages = Message("system", render("probe.j2")), Message("user", asked)
    reply = await consult(
        client, Prompt(messages, 400 + 200 * most, least_output=400), code, references, asks_of_reviser
    )
    path = next((site.path for site in sites if site.edits), sites[0].path)
    return [Probe(code, path) for code in read_probes(reply.text)[:most]]


def read_probes(reply: str) -> list[str]:
    """The whole programs in a reply, each once."""
    found = _PROBE.findall(without_thoughts(with_line_feeds(reply), ""))
    programs = (_FENCE.sub(r"\1", unescape(each).strip()).encode("utf-8", "replace").decode() for each in found)
    return [each for each in dict.fromkeys(programs) if each and len(each) <= LONGEST_PROBE and "\0" not in each]


def _module(site: Site) -> str:
    """The name to import a file of Python by."""
    path = Path(site.path).absolute()
    parts = path.relative_to(import_root(path)).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__") if path.suffix == ".py" else ""
