"""100 nested records with one invalid field each, mended by Burnish and by instructor's retry, with a scripted model.

The model first writes the faulty record. Asked again, it is perfect, in the form that each tool asks for. Only what it
writes to mend the record is counted.
"""

import json
import random
import subprocess
from pathlib import Path

from drivers.orders import Order

from burnish import refine

from common import arguments, environment_of
from support.server import Server, editing

FAULTS = (
    (("customer", "email"), lambda right: right.replace("@", " at ")),
    (("customer", "address", "postcode"), lambda right: f"{right[:2]} {right[2:]}"),
    (("lines", 0, "count"), lambda right: -right),
    (("lines", -1, "sku"), str.lower),
    (("status",), str.upper),
)


def record(chance):
    def number(digits):
        return str(chance.randrange(10 ** (digits - 1), 10**digits))

    lines = [
        {"sku": f"POT-{number(4)}", "name": f"Glazed bowl {number(2)}", "count": int(number(3)), "price": 12.5}
        for _ in range(chance.randint(2, 8))
    ]
    address = {"street": f"{number(2)} Kiln Lane", "city": "Clayton", "postcode": number(5)}
    customer = {"name": f"Customer {number(3)}", "email": f"c{number(6)}@example.org", "address": address}
    return {"id": number(8), "status": chance.choice(["open", "paid"]), "customer": customer, "lines": lines}


def damaged(right, chance):
    """Give the record with one fault, and that field as it is written wrongly and rightly."""
    wrong = holder = json.loads(json.dumps(right))
    (*path, key), spoil = chance.choice(FAULTS)
    for part in path:
        holder = holder[part]
    good, holder[key] = holder[key], spoil(holder[key])
    return wrong, *(f'"{key}": {json.dumps(value)}' for value in (holder[key], good))


def main():
    options = arguments(__doc__, data=False, model=True)
    chance = random.Random(0)
    cases = [(right := record(chance), *damaged(right, chance)) for _ in range(100)]
    written, mended = {"Burnish": 0, "instructor": 0}, {"Burnish": 0}

    def counted(tool, reply):
        written[tool] += len(reply)
        return reply

    with Server() as server:
        for right, wrong, bad, good in cases:
            mend = editing(lambda text, bad=bad, good=good: text.replace(bad, good))
            server.script = lambda call, wrong=wrong, mend=mend: (
                counted("Burnish", mend(call)) if call.passages else json.dumps(wrong)
            )
            result = refine(task="Write the order.", schema=Order, model="openai:perfect", base_url=server.url)
            mended["Burnish"] += result.value == Order(**right)
        sent = {"Burnish": sum(sum(map(len, call.messages)) for call in server.calls)}

    def for_instructor(call):
        right, wrong, _, _ = cases[int(call.messages[1].split()[0])]
        return counted("instructor", json.dumps(right)) if len(call.messages) > 2 else json.dumps(wrong)

    with Server(for_instructor) as server:
        python = environment_of("instructor", options.cache.resolve()) / "python"
        driver = Path(__file__).with_name("drivers") / "instructor_orders.py"
        done = subprocess.run([python, driver, server.url, str(len(cases))], stdout=subprocess.PIPE, check=True)
        sent["instructor"] = sum(sum(map(len, call.messages)) for call in server.calls)
    results = map(json.loads, done.stdout.splitlines())
    mended["instructor"] = sum(result == case[0] for result, case in zip(results, cases, strict=True))
    for tool, characters in written.items():
        print(
            f"{tool}: {mended[tool]} right, every field; {characters:,} characters to mend; {sent[tool]:,} sent in all"
        )
    print(f"Burnish's share: {written['Burnish'] / written['instructor']:.0%}")


if __name__ == "__main__":
    main()
