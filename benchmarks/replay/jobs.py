"""Lay out real bugs, drawn by seed, as jobs for with_and_without.py. The model alone is told the author's files."""

import json
import random
import shutil

from checkout import checkout, files_at, write
from running import commit_all, start_repository


def lay_out(cases, count, folder):
    for case in random.Random(0).sample(cases, count):
        with checkout(case.repository, case.commit, case.links) as root:
            write(root, files_at(case.repository, f"{case.commit}^", case.editable))
            start_repository(root, case.links)
            commit_all(root)
            shutil.copytree(root, folder / case.name, symlinks=True)
        shown = [path for path in case.editable if path.endswith(".py")]
        (folder / f"{case.name}.json").write_text(json.dumps({"paths": ["."], "shown": shown, "test": case.test}))
