"""The embedded model: llama.cpp in a child process, which stays loaded from one run to the next."""

import asyncio
import atexit
import itertools
import json
import re
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from functools import cache
from typing import Any

from burnish.core.chat import Prompt, Reply
from burnish.core.errors import ModelError
from burnish.core.events import Emit, Notice, Progress

# Writing four replies at once takes about twice as long as writing one. More than that gains little.
MOST_AT_ONCE = 4
Answer = dict[str, Any]


class _Process:
    """One child process and its open requests. It uses no event loop, since each call of `refine` has its own."""

    def __init__(self, source: str, slots: int) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115  (the listener closes it)
        # -P: a file in the user's folder must not stand in for a module.
        command = [sys.executable, "-P", "-m", "burnish.models.embedded.worker", source, str(slots)]
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=self._log, text=True, start_new_session=True
        )
        self._lock, self._numbers = threading.Lock(), itertools.count()
        self._waiting: dict[int, tuple[Future[Answer], Emit]] = {}
        self._last_words: str | None = None
        self.ended = False
        threading.Thread(target=self._listen, daemon=True).start()

    def ask(self, request: dict[str, Any], emit: Emit) -> Future[Answer]:
        answer, number = Future[Answer](), next(self._numbers)
        with self._lock:
            self._waiting[number] = answer, emit
            assert self._child.stdin
            with suppress(OSError, ValueError):  # it has ended, and its last words say why
                print(json.dumps([number, request]), file=self._child.stdin, flush=True)
            if self._last_words is not None:
                answer.set_result({"error": {"message": self._last_words}})
        answer.add_done_callback(self._stop_if_abandoned)
        return answer

    def stop(self) -> None:
        self.ended = True
        self._child.kill()

    def _stop_if_abandoned(self, answer: Future[Answer]) -> None:
        if answer.cancelled() and all(other.done() for other, _ in list(self._waiting.values())):
            self.stop()

    def _listen(self) -> None:
        cause = None
        for line in self._child.stdout or ():
            message = json.loads(line) if line.endswith("\n") else {}
            if step := message.get("progress"):
                for _, emit in list(self._waiting.values())[:1]:
                    label, done, total = step
                    emit(Progress(label, done, total) if total else Notice(label))
            elif "number" in message:
                self._answer(message["number"], message)
            else:
                cause = message.get("error")
        self.ended = True
        self._log.seek(0)
        words = self._log.read()[-300:].decode(errors="replace").strip().rpartition("\n")[2]
        with self._lock, suppress(OSError), self._log, self._child:
            self._last_words = cause or f"the embedded model ended with status {self._child.wait()}: {words}"
        for number in list(self._waiting):
            self._answer(number, {"error": {"message": self._last_words}})

    def _answer(self, number: int, message: Answer) -> None:
        with suppress(InvalidStateError):  # nobody waits for it any more
            self._waiting.pop(number)[0].set_result(message)


class _Worker:
    """Starts the child process on first use, and again after it has ended."""

    def __init__(self, source: str, slots: int) -> None:
        self._source, self._slots, self._lock = source, slots, threading.Lock()
        self._process: _Process | None = None

    def ask(self, request: dict[str, Any], emit: Emit) -> Future[Answer]:
        with self._lock:
            if self._process is None or self._process.ended:
                emit(Progress("Loading the model"))
                self._process = _Process(self._source, self._slots)
                atexit.register(self._process.stop)
            return self._process.ask(request, emit)


_worker = cache(_Worker)


class LocalModel:
    """The embedded model. It makes each reply follow the prompt's `frame` and `schema`."""

    thinks = False

    def __init__(self, source: str, emit: Emit, at_once: int = 1, temperature: float | None = None) -> None:
        """A `temperature` replaces that of every prompt."""
        self._temperature = temperature
        self._worker, self._emit = _worker(source, MOST_AT_ONCE if at_once > 1 else 1), emit

    async def complete(self, prompt: Prompt) -> Reply:
        opening, closing = prompt.frame or ("", "")
        messages = [{"role": message.role, "content": message.text} for message in prompt.messages]
        temperature = prompt.temperature if self._temperature is None else self._temperature
        request = {
            "messages": [*messages, {"role": "assistant", "content": opening}] if opening else messages,
            "stop": [closing] if closing else [],
            "max_tokens": prompt.output_limit,
            "temperature": temperature,
            "seed": prompt.attempt + 1000 * prompt.sample,
        }
        if prompt.schema:
            request["json_schema"] = json.loads(prompt.schema)
        answer = await asyncio.wrap_future(self._worker.ask(request, self._emit))
        if error := answer.get("error"):
            if error.get("type") == "exceed_context_size_error":
                return Reply("", cut_off=True, cost=0.0)
            raise ModelError(re.sub(r"\s+", " ", str(error.get("message"))))
        choice, usage = answer["choices"][0], answer["usage"]
        return Reply(
            opening + (choice["message"]["content"] or "").removeprefix(opening) + closing,
            cut_off=choice["finish_reason"] == "length",
            input_tokens=usage["prompt_tokens"],
            output_tokens=usage["completion_tokens"],
            cost=0.0,
            temperature=temperature,
        )

    async def close(self) -> None:
        """Do nothing: the worker is shared, and ends with this process."""
