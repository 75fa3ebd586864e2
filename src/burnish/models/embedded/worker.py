"""The process that holds the embedded model: one JSON line in, JSON lines out.

It is a process of its own so that Ctrl-C ends a download or a reply at once, and so that
a crash in native code costs one reply and not the run.
"""

import json
import os
import queue
import secrets
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from burnish.core.errors import ModelError
from burnish.models.embedded.fetch import fetch

CONTEXT = 8192


def serve(model: Path, slots: int) -> Any:
    import xllamacpp

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    params = xllamacpp.CommonParams()
    params.model.path = str(model)
    params.n_ctx = CONTEXT
    params.n_parallel = slots
    params.kv_unified = True
    params.cache_idle_slots = False
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = cores
    params.cache_ram_mib = 512
    params.warmup = False
    params.verbosity = 1
    params.enable_reasoning = 0
    # A revision mostly copies its passage, so the prompt predicts the reply well. Guessing uses only idle processors.
    if slots == 1:
        params.speculative.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
        params.speculative.ngram_simple.size_n = 2
        params.speculative.ngram_simple.size_m = 7
    # The library always listens on a loopback port. Nobody is told this key.
    params.api_keys = [secrets.token_urlsafe()]
    params.ui = False
    params.endpoint_slots = False
    try:
        return xllamacpp.Server(params)
    except RuntimeError as error:
        raise ModelError(f"{model} is not a model that llama.cpp can load; replace or delete it") from error


def main(source: str, slots: int) -> None:
    channel, sending = os.fdopen(os.dup(1), "w"), threading.Lock()
    os.dup2(2, 1)  # native code prints, and must not do so into the channel
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()

    def send(**fields: object) -> None:
        with sending:
            print(json.dumps(fields), file=channel, flush=True)

    def listen() -> None:
        for line in sys.stdin:
            requests.put(line)
        os._exit(0)  # the parent is gone, however it went

    threading.Thread(target=listen, daemon=True).start()
    try:
        server = serve(fetch(source, lambda *step: send(progress=step)), slots)
    except (ModelError, OSError) as error:
        send(error=str(error))
        os._exit(1)
    room, held = threading.Condition(), dict[int, int]()

    def answer(number: int, request: dict[str, Any]) -> None:
        # The requests in hand share one context, so a long one waits until it is alone.
        size = (
            request["max_tokens"]
            + sum(len(each["content"].encode(errors="replace")) for each in request["messages"]) // 2
        )
        with room:
            room.wait_for(lambda: not held or sum(held.values()) + size <= CONTEXT)
            held[number] = size
        try:
            send(number=number, **server.handle_chat_completions(request))
        except (RuntimeError, ValueError) as error:
            send(number=number, error={"message": str(error)})
        with room:
            del held[number]
            room.notify_all()

    with ThreadPoolExecutor(slots) as pool:
        while True:
            pool.submit(answer, *json.loads(requests.get()))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
