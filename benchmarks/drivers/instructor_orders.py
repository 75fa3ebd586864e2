"""Have instructor get each order from a scripted server, and print it."""

import sys

import instructor
from openai import OpenAI
from orders import Order

client = instructor.from_openai(OpenAI(base_url=sys.argv[1], api_key="none"), mode=instructor.Mode.JSON)
for number in range(int(sys.argv[2])):
    messages = [{"role": "user", "content": f"{number} Write the order."}]
    order = client.chat.completions.create(model="perfect", messages=messages, response_model=Order, max_retries=5)
    print(order.model_dump_json())
