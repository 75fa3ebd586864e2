"""Write the flag tables in the docs from the command's own definitions."""

import re
from pathlib import Path

from burnish.cli.main import build

PAGES = [Path(__file__).with_name("command.md")]
REPEATS = " May be repeated."


def table(command, without=None):
    def flags(name):
        arguments = build()[name].assemble_argument_collection(parse_docstring=True)
        return {a.name: a for a in arguments if a.show and a.name.startswith("--")}

    rows = ["| flag | meaning |", "| --- | --- |"]
    for name, argument in flags(command).items():
        if not without or name not in flags(without):
            usage = " ".join(filter(None, (name, argument.parameter.metavar)))
            meaning = " ".join(argument.parameter.help.split()).replace("*", r"\*")
            if meaning.endswith(REPEATS):
                usage, meaning = f"{usage} …", meaning.removesuffix(REPEATS)
            rows.append(f"| `{usage}` | {meaning} |")
    return "\n".join(rows)


def generated(page):
    return re.sub(
        r"(<!-- flags: (\w+)(?: without (\w+))? -->\n).*?(<!-- end -->)",
        lambda found: f"{found[1]}{table(found[2], found[3])}\n{found[4]}",
        page.read_text(encoding="utf-8"),
        flags=re.S,
    )


if __name__ == "__main__":
    for page in PAGES:
        page.write_text(generated(page), encoding="utf-8")
