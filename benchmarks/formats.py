"""Replay people's edits to documents, and count those that a certain guard would refuse.

    python benchmarks/formats.py REPOSITORY:ENDING... [--changes 150] [--skip 0]

A change is one file in one commit that is no merge, with at most 40 lines added and 40 removed. The newest come first.
Each refusal is printed, to be read: the author may well have broken the file.
"""

import argparse
import subprocess
import time
from collections import Counter
from itertools import islice

from burnish.core.decision import Rules
from burnish.core.edits.edit import without
from burnish.core.findings.gradient import Measurement
from burnish.core.guards import certain
from burnish.core.offer import offer_of
from burnish.text.draft import Draft, File
from burnish.text.formats import document
from burnish.text.formats.links import Outside

MOST_LINES, MOST_FILES, LARGEST = 40, 5, 400_000


def git(repository, *arguments):
    return subprocess.run(["git", "-C", repository, *arguments], capture_output=True, check=True).stdout


def changes(repository, ending):
    """Each change as its commit, its path, and both texts."""
    options = "--no-merges", "--no-renames", "--diff-filter=M", "--name-only", "--format=%x00%h"
    log = git(repository, "-c", "core.quotepath=off", "log", *options, "--", f"*.{ending}").decode()
    too_large = set()
    for entry in log.split("\0")[1:]:
        commit, *paths = filter(None, entry.split("\n"))
        for path in paths[:MOST_FILES]:
            if path in too_large:
                continue
            try:
                old, new = (
                    git(repository, "show", f"{at}:{path}").decode("utf-8-sig") for at in (f"{commit}^", commit)
                )
            except (subprocess.CalledProcessError, UnicodeDecodeError):
                continue
            if len(old) > LARGEST:
                too_large.add(path)
                continue
            before, after = Counter(old.splitlines()), Counter(new.splitlines())
            if 0 < max((before - after).total(), (after - before).total()) <= MOST_LINES:
                yield commit, path, old, new


def refusals(path, old, new):
    """How many edits the change has, and the reason for each that is refused."""
    base = Measurement(Draft({path: File(old)}), {}, ())
    offer = offer_of(base, Draft({path: File(new)}), Rules(outside=Outside(lambda path: True)))
    refused = certain.refusals(offer)
    refused |= certain.faulty(offer, without(offer.edits, refused))
    return len(offer.edits), list(refused.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sources", nargs="+", metavar="REPOSITORY:ENDING")
    parser.add_argument("--changes", type=int, default=150, help="how many to take from each source")
    parser.add_argument("--skip", type=int, default=0, help="how many of the newest to pass over")
    options = parser.parse_args()
    for source in options.sources:
        counts, started = Counter(), time.process_time()
        found = changes(*source.rsplit(":", 1))
        for commit, path, old, new in islice(found, options.skip, options.skip + options.changes):
            edits, reasons = refusals(path, old, new)
            counts.update(changes=1, edits=edits, refused=len(reasons), malformed=bool(document(path, old).faults))
            for reason in reasons:
                print(f"  {commit} {path}: {reason}")
        print(
            f"{source}: {counts['refused']} of {counts['edits']} edits refused, in {counts['changes']} changes"
            f" ({counts['malformed']} to a file with a fault already); {time.process_time() - started:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
