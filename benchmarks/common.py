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
PEERS = {"gepa": ["gepa==0.1.4", "litellm"], "instructor": ["instructor==1.18.0"]}


def arguments(description, *, model=False):
    parser = argparse.ArgumentParser(description=description)
    if model:
        parser.add_argument("--model", default="local")
        parser.add_argument("--cache", type=Path, default=CACHE, help="where replies are kept")
    return parser.parse_args()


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


def environment_of(peer, cache):
    """The folder of programs in the peer's own environment, which is made on first use."""
    folder = cache / peer
    if not (folder / "installed").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([folder / "bin" / "pip", "install", "--quiet", *PEERS[peer]], check=True)
        (folder / "installed").touch()
    return folder / "bin"


class Replies:
    """Keeps each real reply, so that a benchmark can be stopped and continued."""

    def __init__(self, folder):
        self.folder = folder.resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        load = models.load
        models.load = lambda spec, *rest: self._cached(load(spec, *rest), spec)

    def _cached(self, model, spec):
        complete = model.complete

        async def cached(prompt):
            path = self.folder / f"{request_key(spec, prompt)}.json"
            if path.exists():
                return REPLY.read(json.loads(path.read_text()))
            reply = await complete(prompt)
            path.with_suffix(".partial").write_text(json.dumps(REPLY.write(reply)))
            path.with_suffix(".partial").replace(path)
            return reply

        model.complete = cached
        return model
