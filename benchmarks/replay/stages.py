"""Measure cases side by side, and keep each result so that a stage can be stopped and continued."""

import json
from concurrent.futures import ThreadPoolExecutor


def kept(path, measure, *arguments):
    """Return the result in the file, after measuring it if there is none."""
    if not path.exists():
        text = json.dumps(measure(*arguments), indent=1)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".partial").write_text(text)
        path.with_suffix(".partial").replace(path)
    return json.loads(path.read_text())


def each(measure, items, line, jobs):
    """Return the result for each item, and print its line."""
    results = []
    with ThreadPoolExecutor(jobs) as pool:
        for result in pool.map(measure, items):
            print(line(result), flush=True)
            results.append(result)
    print()
    return results
