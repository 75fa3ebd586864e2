"""What the benchmarks share: their arguments, a cache of real replies, and the tests' scripted server."""

import argparse
import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import chdir, contextmanager
from pathlib import Path

from burnish import models
from burnish.store.calls import REPLY, request_key

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"

CACHE = ROOT / ".benchmarks"
SPELL = "codespell {files}"
# A limit on a check, in seconds, that neither a busy machine nor a pause reaches.
NO_HURRY = 7 * 24 * 3600
PEERS = {"aider": ["aider-chat==0.86.2"], "gepa": ["gepa==0.1.4", "litellm"], "instructor": ["instructor==1.18.0"]}


def arguments(description, *, data=True, model=False, trial=False, switches=None):
    """`switches` maps each further flag that takes no value to its help."""
    parser = argparse.ArgumentParser(description=description)
    if data:
        name, meaning = ("documents", "the folder of documents") if data is True else ("data", data)
        parser.add_argument(name, type=lambda path: Path(path).resolve(), help=meaning)
    if model:
        parser.add_argument("--model", default="local")
        parser.add_argument("--whole", action="store_true", help="run every arm on every problem")
        parser.add_argument("--cache", type=Path, default=CACHE, help="where replies are kept")
    if trial:
        parser.add_argument("--trial", action="store_true", help="use the problems that the prompts were chosen on")
    for flag, meaning in (switches or {}).items():
        parser.add_argument(flag, action="store_true", help=meaning)
    return parser.parse_args()


def write_whole(path, text):
    """Write a file so that a stop at any moment leaves either the old text or the new."""
    partial = path.with_suffix(".partial")
    partial.write_text(text)
    partial.replace(path)


@contextmanager
def scratch(*files):
    """Work in a new folder that holds copies of these files."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for file in files:
            shutil.copyfile(file, file.name)
        yield Path(folder)


def quick_server(reply_to, delay):
    """Serve Chat Completions, and give the address. The tests' server takes a thread for each request."""

    async def converse(reader, writer):
        while head := await reader.readline():
            head += await reader.readuntil(b"\r\n\r\n")
            body = json.loads(await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1])))
            message = {"role": "assistant", "content": reply_to(body["messages"][-1]["content"])}
            reply = {"id": "c", "object": "chat.completion", "created": 1, "model": body["model"]}
            reply["choices"] = [{"index": 0, "message": message, "finish_reason": "stop"}]
            reply["usage"] = {"prompt_tokens": 400, "completion_tokens": 30, "total_tokens": 430}
            data = json.dumps(reply).encode()
            await asyncio.sleep(delay)
            writer.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(data), data)
            )

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(converse, "127.0.0.1", 0, backlog=512))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"


def misspellings(path):
    """codespell's own findings, read without Burnish: line, word and suggestions."""
    output = subprocess.run(["codespell", str(path)], capture_output=True, text=True).stdout
    return [(int(n), word, fixes.split(", ")) for n, word, fixes in re.findall(r":(\d+): (\S+) ==> (.+)", output)]


def corrected(text, fixes):
    return re.sub(r"[\w'-]+", lambda word: fixes.get(word[0], word[0]), text)


def environment_of(peer, cache):
    """The folder of programs in the peer's own environment, which is made on first use."""
    folder = cache / peer
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *PEERS[peer]], check=True)
        (folder / "installed").touch()
    return folder / "bin"


class Replies:
    """Keeps each real reply with the time it took, so that a benchmark can be stopped and continued."""

    def __init__(self, folder):
        self.folder = folder.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.seconds_saved = 0.0
        load = models.load
        models.load = lambda spec, *rest: self._cached(load(spec, *rest), spec)

    def _cached(self, model, spec):
        complete = model.complete

        async def cached(prompt):
            path = self.folder / f"{request_key(spec, prompt)}.json"
            if path.exists():
                entry = json.loads(path.read_text())
                self.seconds_saved += entry["seconds"]
                return REPLY.read(entry["reply"])
            began = time.monotonic()
            reply = await complete(prompt)
            write_whole(path, json.dumps({"seconds": time.monotonic() - began, "reply": REPLY.write(reply)}))
            return reply

        model.complete = cached
        return model
