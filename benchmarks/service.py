"""The CPU of one typed call in a running service, 50 at once, beside a bare call through the same client.

The scripted server runs in another process, and its first reply is valid.
"""

import asyncio
import json
import multiprocessing
import random
import statistics
import time

from drivers.orders import Order
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelRequest
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from records import record

from burnish import arefine

from common import arguments, quick_server

AT_ONCE, EACH, TURNS = 50, 10, 5


def serve(address):
    order = json.dumps(record(random.Random(0)))
    address.send(quick_server(lambda prompt: order, delay=0.05))
    time.sleep(600)


async def milliseconds(call):
    async def client():
        for _ in range(EACH):
            assert isinstance(await call(), Order)

    began = time.process_time()
    await asyncio.gather(*(client() for _ in range(AT_ONCE)))
    return 1000 * (time.process_time() - began) / (AT_ONCE * EACH)


async def compare(url):
    model = OpenAIChatModel("scripted", provider=OpenAIProvider(base_url=url, api_key="none"))

    async def bare():
        response = await model_request(model, [ModelRequest.user_text_prompt("Write the order.")])
        return Order.model_validate_json(response.text)

    async def refined():
        return (await arefine(task="Write the order.", schema=Order, model="openai:scripted", base_url=url)).value

    turns = [(await milliseconds(bare), await milliseconds(refined)) for _ in range(TURNS + 1)][1:]
    plain, ours = map(statistics.median, zip(*turns, strict=True))
    print(f"a bare call: {plain:.1f} ms; through Burnish: {ours:.1f} ms, which is {ours - plain:.1f} ms more")


def main():
    arguments(__doc__)
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs,), daemon=True).start()
    asyncio.run(compare(ours.recv()))


if __name__ == "__main__":
    main()
