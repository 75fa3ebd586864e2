"""Put the results of a replay into words and totals."""

from statistics import median

from cases import VARIANTS


def line(result):
    words = [result["outcome"], f"stop: {result['report'].get('stop')}", f"{result['starts']} starts"]
    if result.get("named") is False:
        words.append("harm not named")
    if result.get("dropped") is False:
        words.append("HARM KEPT")
    if result["regressions"]:
        words.append("REGRESSION")
    return f"{result['name']:<38}{', '.join(words)}"


def totals(results):
    """Return a table with a column for each variant that was run."""
    columns, diffs = {}, {result["name"]: result["diff"] for result in results}
    for variant in VARIANTS:
        if group := [result for result in results if result["variant"] == variant]:
            columns[variant] = _measures(group, diffs)
    rows = {"": list(columns)}
    for measures in columns.values():
        for name in measures:
            rows[name] = [column.get(name, "") for column in columns.values()]
    return "\n".join(f"{name:<32}" + "".join(f"{cell:>12}" for cell in cells) for name, cells in rows.items())


def _measures(results, diffs):
    outcomes = [result["outcome"] for result in results]
    stops = [result["report"].get("stop") for result in results]
    starts = [result["starts"] for result in results if result["starts"]] or [0]
    measures = {
        "cases": len(results),
        "fix kept whole": outcomes.count("whole"),
        "fix cut": outcomes.count("cut"),
        "fix refused": outcomes.count("refused"),
        "ended as passed": stops.count("passed"),
        "ended in an error": stops.count("error"),
        "regression kept": sum(bool(result["regressions"]) for result in results),
        "starts of the suite, median": median(starts),
        "starts of the suite, most": max(starts),
        "seconds in Burnish": round(sum(result["seconds"] for result in results)),
    }
    if "named" in results[0]:
        measures["harm dropped"] = sum(result["dropped"] for result in results)
        measures["harm named"] = sum(result["named"] for result in results)
        measures["named, dropped, and fix whole"] = sum(result["named"] and not result["diff"] for result in results)
        # The author of a lint fix may change more than was flagged, and that goes with or without the harm.
        alike = [result for result in results if result["diff"] == diffs.get(result["name"].removesuffix("-mixed"))]
        measures["named, and same as with no harm"] = sum(result["named"] for result in alike)
    return measures
