"""Install the committed project from a wheel and from a git URL, each in a new environment, and run the main job."""

import subprocess
import sys

from common import ROOT, SPELL, arguments, scratch
from support.server import Server, replacing


def run(*command):
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)


def main():
    arguments(__doc__)
    with scratch() as folder, Server(replacing("teh", "the")) as server:
        url = f"git+{ROOT.as_uri()}".replace("://", "://localhost")  # an older pip wants a host
        run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", "wheel", url)
        [wheel] = (folder / "wheel").iterdir()
        scripted = ["--model", "openai:perfect", "--base-url", server.url]
        for name, requirement, model in (("wheel", wheel, scripted), ("git", f"burnish[local] @ {url}", [])):
            tools = folder / f"{name}-environment" / "bin"
            run(sys.executable, "-m", "venv", tools.parent)
            run(tools / "pip", "install", "-q", requirement)
            (folder / "a.md").write_text("Feed teh cat.\n")
            run(tools / "burnish", "refine", "a.md", "--check", SPELL, *model)
            kind = "a scripted" if model else "the embedded"
            print(f"from {name}, with {kind} model: {(folder / 'a.md').read_text()!r}")


if __name__ == "__main__":
    main()
