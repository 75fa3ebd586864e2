"""Six typos in up to 2 MB, and one in nearly 50 MB: characters exchanged, and the command's own time and memory."""

import json
import random
import resource
import shlex
import subprocess
import sys
from functools import partial

from common import SPELL, arguments, scratch
from support.server import Server, replacing

TYPOS = {"recieve": "receive", "seperate": "separate", "wich": "which", "teh": "the", "untill": "until", "adn": "and"}
WORDS = ["the", "kiln", "glaze", "shelf", "cools", "slowly", "while", "each", "potter", "waits", "for", "morning"]
LARGE, ADDRESS_SPACE = (50 << 20) - 1000, 2 << 30
LARGE_FILES = {  # the name, what fills the file, and the text with the typo
    "prose, a sentence a line": (
        "a.md",
        "Kiln @ cools slowly while each potter waits.\n",
        "It has teh dry pots.\n",
    ),
    "prose, all on one line": ("a.md", "Kiln @ cools slowly while each potter waits. ", "It has teh dry pots. "),
    "code, a statement a line": (
        "a.py",
        'kiln_@ = fire("glaze", 2)  # it cools\n',
        'say("It has teh dry pots")\n',
    ),
    "code, all on one line": ("a.js", 'kiln_@=fire("glaze",2);', 'say("It has teh dry pots");'),
}
# In place of codespell, so that the limit on memory is a trial of Burnish alone.
FIND_TYPO = """
import sys
for number, line in enumerate(open(sys.argv[1]), 1):
    if " teh " in line:
        print(f"{sys.argv[1]}:{number}: teh ==> the")
        sys.exit(1)
"""
# Reports on the command's process alone, without the checker's, and after the model library is imported.
MEASURED = """
import resource, sys, time
import burnish.models.hosted.model, burnish.models.hosted.compatible
from burnish.cli.main import run
began = time.process_time()
status = run(sys.argv[1:])
print(time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10, file=sys.stderr)
sys.exit(status)
"""


def document(size, gap):
    chance = random.Random(size)
    sentences = [" ".join(chance.choices(WORDS, k=12)).capitalize() + "." for _ in range(size // 70)]
    for index, typo in enumerate(TYPOS):
        sentences[(2 * index + 1) * len(sentences) // 12] = f"This sentence holds {typo} among its other words."
    return gap.join(sentences) + "\n"


def large_document(filler, faulty):
    count = LARGE // (len(filler) + 6) - 2
    units = [filler.replace("@", f"{number:07}") for number in range(count)]
    units[count // 2] = faulty
    return "".join(units)


def trial(name, text, check, **options):
    """Refine the file with a perfect model, and say how that went."""
    script = replacing(*(f" {word} " for pair in TYPOS.items() for word in pair))
    with scratch() as folder, Server(script) as server:
        (folder / name).write_text(text)
        flags = ["--check", check, "--model", "openai:perfect", "--base-url", server.url, "--json"]
        command = [sys.executable, "-c", MEASURED, "refine", name, *flags]
        done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode:
        return f"exit {done.returncode}: {done.stderr[-3000:]}"
    seconds, megabytes = done.stderr.split()[-2:]
    return (
        f"{len(json.loads(done.stdout)['fixed'])} fixed, "
        f"{server.characters:,} characters, {float(seconds):.2f} s of CPU, {megabytes} MB at most"
    )


def main():
    arguments(__doc__, data=False)
    for layout, gap in (("a sentence a line", "\n"), ("all on one line", " ")):
        for size in (20_000, 200_000, 2_000_000):
            print(f"{layout}, {size:>9,} bytes: {trial('a.md', document(size, gap), SPELL)}", flush=True)
    check = f"{shlex.join([sys.executable, '-c', FIND_TYPO])} {{files}}"
    limit = partial(resource.setrlimit, resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    for layout, (name, filler, faulty) in LARGE_FILES.items():
        text = large_document(filler, faulty)
        outcome = trial(name, text, check, preexec_fn=limit)
        print(f"{layout}, {len(text):,} bytes, in {ADDRESS_SPACE >> 30} GB of address space: {outcome}", flush=True)


if __name__ == "__main__":
    main()
