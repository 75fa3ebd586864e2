"""The rate and the memory of `burnish batch`, as a user would start it, against a scripted server."""

import asyncio
import json
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

from common import arguments, scratch

SCHEMA = {"type": "object", "properties": {"size": {"type": "integer"}}, "required": ["name", "size"]}


def serve(delay, arrivals):
    """The tests' server takes a thread and a connection for each request, and would be what is measured."""

    async def converse(reader, writer):
        while head := await reader.readline():
            head += await reader.readuntil(b"\r\n\r\n")
            body = json.loads(await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1])))
            arrivals.append(time.monotonic())
            passage = re.search(r"<passage.*</passage>", body["messages"][-1]["content"], re.S)[0]
            choice = {"message": {"content": re.sub(r'"(\d+) cm"', r"\1", passage)}, "finish_reason": "stop"}
            data = json.dumps({"choices": [choice], "usage": {"prompt_tokens": 200, "completion_tokens": 30}}).encode()
            await asyncio.sleep(delay)
            writer.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(data), data)
            )

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(converse, "127.0.0.1", 0, backlog=512))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"


def measure(count, delay, every=1):
    """One item in `every` needs a repair. Gives seconds before and after the first request, and MB at the peak."""
    with scratch():
        Path("schema.json").write_text(json.dumps(SCHEMA))
        with Path("items.jsonl").open("w") as items:
            for number in range(count):
                record = {"name": f"Plank {number}", "size": number if number % every else f"{number} cm"}
                print(json.dumps({"id": number, "text": json.dumps(record)}), file=items)
        flags = ["--schema", "schema.json", "--concurrency", "32", "--model", "openai:scripted", "--json"]
        command = [sys.executable, "-m", "burnish", "batch", "items.jsonl", "--output", "out.jsonl", *flags]
        arrivals = []
        url, began = serve(delay, arrivals), time.monotonic()
        process = subprocess.Popen([*command, "--base-url", url], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        summary, usage = json.load(process.stdout), os.wait4(process.pid, 0)[2]
        assert (summary["passed"], summary["usage"]["calls"]) == (count, count // every), summary
        return arrivals[0] - began, time.monotonic() - arrivals[0], usage.ru_maxrss >> 10


def main():
    arguments(__doc__, data=False)
    start, seconds, memory = measure(640, 1.0)
    print(f"640 items, 1 s a call: {start:.1f} s to start, then {20 / seconds:.1%} of the ideal rate, in {memory} MB")
    _, seconds, memory = measure(10_000, 0, every=20)
    print(f"10,000 items, one in twenty repaired at once: {10_000 / seconds:.0f} items a second, in {memory} MB")


if __name__ == "__main__":
    main()
