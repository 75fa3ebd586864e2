"""Seed slips in real documents, and count how many of those that the format's own tool catches are refused.

    python benchmarks/slips.py REPOSITORY:ENDING... [--slips 150]

A slip is what a careless rewording does: it drops one mark, adds one between words, or changes a line's indent or
end. Each is drawn by a seeded rule, in a file at the repository's head. The tool judges that file before and after:
docutils, msgfmt, pdflatex or Typst (`pip install typst`). For LaTeX, whole books take too long, so each slip is made in
one of their paragraphs that compiles alone, once any unknown commands in it are defined as empty.
"""

import argparse
import io
import random
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from replay.checkout import git

from burnish.core.decision import Rules
from burnish.core.findings.gradient import Measurement
from burnish.core.guards.screening import Guards
from burnish.core.offer import offer_of
from burnish.text.draft import Draft, File

LARGEST = 40_000
MARKS = {"rst": "`*_|:=-", "po": '"%\\(){}', "tex": "{}$&%_#^", "typ": '*_$#@`[]()"<'}
PREAMBLE = "\\documentclass{article}\n\\usepackage{amsmath,amssymb}\n"


def slipped(text, ending, draw):
    """The text with one slip, and its kind. In a catalogue, only translations are touched."""
    within = r'^msgstr.*"\w.*(?:\n".*)*' if ending == "po" else r"(?s)(?<=\\begin\{document\}\n).*(?=\n\\end)"
    spans = [found.span() for found in re.finditer(within, text, re.M)] if ending in ("po", "tex") else [(0, len(text))]
    start, end = draw.choice(spans or [(0, 0)])
    kind = draw.choice(["dropped mark", "dropped mark", "added mark", "added mark", "indent", "line end", "longer"])
    pattern, new = {
        "dropped mark": (f"[{re.escape(MARKS[ending])}]", ""),
        "added mark": (r"(?<=[a-z] )(?=[a-z])", draw.choice(MARKS[ending])),
        "indent": (r"(?m)^ +(?=\S)", ""),
        "line end": (r"\n(?=\n)|(?<=[a-z]) (?=[a-z])", draw.choice(["", "\n"])),
        "longer": (r"(?<=[a-z]{3})(?= |\n)", " and so forth"),
    }[kind]
    places = list(re.compile(pattern).finditer(text, start, end))
    if not places:
        return text, kind
    place = draw.choice(places)
    return text[: place.start()] + new + text[place.end() :], kind


def docutils_errors(text, folder):
    from docutils.core import publish_doctree

    said = io.StringIO()
    publish_doctree(text, settings_overrides={"warning_stream": said, "halt_level": 5, "file_insertion_enabled": False})
    messages = re.findall(r"^<string>:\d*: \(\w+/\d\) (.*)", said.getvalue(), re.M)
    return Counter(each for each in messages if not re.match("Unknown (directive type|interpreted text role)", each))


def msgfmt_errors(text, folder):
    done = subprocess.run(
        ["msgfmt", "--check-format", "-o", "/dev/null", "-"], input=text.encode(), capture_output=True
    )
    return Counter(["error"] * bool(done.returncode))


def latex_errors(text, folder):
    (folder / "a.tex").write_text(text)
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=batchmode", "-no-shell-escape", "a.tex"]
    return Counter(["error"] * bool(subprocess.run(command, cwd=folder, capture_output=True).returncode))


def typst_errors(text, folder):
    import typst

    try:
        typst.Compiler(text.encode(), ignore_system_fonts=True).compile(format="svg")
    except typst.TypstError:
        return Counter(["error"])
    return Counter()


TOOLS = {"rst": docutils_errors, "po": msgfmt_errors, "tex": latex_errors, "typ": typst_errors}


def texts_of(repository, ending):
    listed = git(repository, "ls-tree", "-r", "--name-only", "-z", "HEAD").decode().split("\0")
    names = [name for name in listed if name.endswith(f".{ending}")]
    for name in random.Random(0).sample(names, len(names)):
        text = File(git(repository, "show", f"HEAD:{name}").decode("utf-8", "replace")).text
        if ending == "typ":
            text = re.sub(r"(?m)^#(?:import|show: ).*\n", "", text)
        if ending != "tex" and 500 < len(text) < LARGEST:
            yield text
        elif ending == "tex":
            paragraphs = [each for each in text.split("\n\n") if len(re.findall(r"\b[a-z]+ [a-z]+\b", each)) > 15]
            for paragraph in paragraphs[1::7][:6]:
                commands = sorted(set(re.findall(r"\\(?!end)[A-Za-z]+", paragraph)))
                defined = "".join(f"\\providecommand{{{name}}}{{}}\n" for name in commands)
                yield f"{PREAMBLE}{defined}\\begin{{document}}\n{paragraph}\n\\end{{document}}\n"


def refusal(path, old, new):
    """Whether a certain guard refuses the change, and whether any guard does."""
    offer = offer_of(Measurement(Draft({path: File(old)}), {}, ()), Draft({path: File(new)}), Rules())
    guards = Guards(offer)
    return bool(guards.screen_certain().refused), bool(guards.screen(doubts=True).refused)


def measure(repository, ending, wanted, seed, folder):
    counts, draw, errors = Counter(), random.Random(seed), TOOLS[ending]
    for old in texts_of(repository, ending):
        had = errors(old, folder)
        for _ in range(0 if had["error"] else 4 if ending == "tex" else 20):
            new, kind = slipped(old, ending, draw)
            if new == old:
                continue
            caught, (refused, doubted) = errors(new, folder) - had, refusal(f"a.{ending}", old, new)
            counts.update(
                slips=1, caught=bool(caught), both=bool(caught and refused), only_ours=bool(refused and not caught)
            )
            counts.update(or_doubted=bool(caught and doubted))
            if caught and not doubted:
                at = next(at for at, pair in enumerate(zip(old, new + "\0", strict=False)) if len(set(pair)) > 1)
                print(f"  missed {kind}, {min(caught)}: {old[max(0, at - 30) : at + 20]!r} -> {new[at : at + 20]!r}")
        if counts["caught"] >= wanted:
            break
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", metavar="REPOSITORY:ENDING")
    parser.add_argument("--slips", type=int, default=150, help="go on until the tool has caught so many")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for source in options.sources:
        with tempfile.TemporaryDirectory() as folder:
            counts = measure(*source.rsplit(":", 1), options.slips, options.seed, Path(folder))
        print(
            f"{source}: of {counts['slips']} slips the tool caught {counts['caught']}, and {counts['both']} of those "
            f"were refused for certain, as were {counts['only_ours']} others. With the doubts, {counts['or_doubted']}",
            flush=True,
        )


if __name__ == "__main__":
    main()
