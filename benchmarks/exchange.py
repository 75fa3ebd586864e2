"""A scripted perfect model on real documents: characters exchanged, and whether the result is byte-exact."""

from burnish import checks, refine

from common import SPELL, arguments, corrected, misspellings, scratch
from support.server import Server, editing


def measure(documents, fixers):
    size = exchanged = exact = calls = 0
    for document in documents:
        text = document.read_bytes().decode()
        fixes = {word: suggestions[0] for _, word, suggestions in misspellings(document)}
        with scratch(document) as folder, Server(editing(lambda t, fixes=fixes: corrected(t, fixes))) as server:
            model = {"model": "openai:perfect", "base_url": server.url}
            refine(paths=[document.name], checks=[checks.command(SPELL)], fixer=fixers, **model).apply()
            same = (folder / document.name).read_bytes() == corrected(text, fixes).encode()
        print(f"{document.name}: {server.characters:,} of {len(text):,} characters, {'exact' if same else 'NOT EXACT'}")
        size, exchanged = size + len(text), exchanged + server.characters
        exact, calls = exact + same, calls + len(server.calls)
    print(f"{exchanged:,} characters in {calls} calls, {exchanged / size:.1%} of {size:,}")
    print(f"{exact} of {len(documents)} byte-exact")


def main():
    documents = sorted(arguments(__doc__).documents.iterdir())
    for fixers in ([], ["codespell -w {files}"]):
        print(f"\nFixers: {', '.join(fixers) or 'none'}")
        measure(documents, fixers)


if __name__ == "__main__":
    main()
