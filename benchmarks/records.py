"""100 nested records that break one to three rules each, mended by Burnish and by instructor's retry.

The scripted model first writes the faulty record. After that it mends each fault whose error it is shown, and no other.
Half of the rules are in validators, and three of those share one, which names a single rule at a time.
"""

import json
import random
import subprocess
from pathlib import Path

from drivers.orders import Order

from burnish import refine

from common import arguments, environment_of
from support.server import Server, editing

FAULTS = {
    "must hold an @": (("customer", "email"), lambda right: right.replace("@", " at ")),
    "match pattern '^\\d{5}": (("customer", "address", "postcode"), lambda right: f"{right[:2]} {right[2:]}"),
    "greater than or equal to 1": (("lines", 0, "count"), lambda right: -right),
    "'open' or 'paid'": (("status",), str.upper),
    "only in euros": (("currency",), lambda right: "USD"),
    "need a parcel": (("shipping",), lambda right: "letter"),
    "at least ten": (("deposit",), lambda right: 0),
    "match pattern '^[A-Z]": (("lines", -1, "sku"), str.lower),
}
"""Each by the words of its error: its place, and how a right value is spoilt."""


def record(chance):
    def number(digits):
        return str(chance.randrange(10 ** (digits - 1), 10**digits))

    lines = [
        {"sku": f"POT-{number(4)}", "name": f"Glazed bowl {number(2)}", "count": int(number(3)), "price": 12.5}
        for _ in range(chance.randint(2, 8))
    ]
    address = {"street": f"{number(2)} Kiln Lane", "city": "Clayton", "postcode": number(5)}
    customer = {"name": f"Customer {number(3)}", "email": f"c{number(6)}@example.org", "address": address}
    terms = {"currency": "EUR", "shipping": "parcel", "deposit": int(number(2))}
    return {"id": number(8), "status": chance.choice(["open", "paid"]), "customer": customer, "lines": lines} | terms


class Case:
    def __init__(self, chance):
        self.right, self.fixes = record(chance), {}
        wrong = json.loads(json.dumps(self.right))
        for error in chance.sample(list(FAULTS), chance.randint(1, 3)):
            (*path, key), spoil = FAULTS[error]
            holder = wrong
            for part in path:
                holder = holder[part]
            good, holder[key] = holder[key], spoil(holder[key])
            self.fixes[error] = [f'"{key}": {json.dumps(value)}' for value in (holder[key], good)]
        self.wrong = json.dumps(wrong)

    def mended(self, text, told):
        for error, (bad, good) in self.fixes.items():
            text = text.replace(bad, good) if error in told else text
        return text

    def for_burnish(self, call):
        return editing(lambda text: self.mended(text, call.prompt))(call) if call.passages else self.wrong


def tell(tool, right, server):
    print(f"{tool}: {right} of 100 valid and right, in {len(server.calls)} calls and {server.characters:,} characters")


def main():
    options, chance = arguments(__doc__, model=True), random.Random(0)
    cases, right = [Case(chance) for _ in range(100)], 0
    with Server() as server:
        for case in cases:
            server.script = case.for_burnish
            result = refine(task="Write the order.", schema=Order, model="openai:perfect", base_url=server.url)
            right += result.value == Order(**case.right)
    tell("Burnish", right, server)

    def for_instructor(call):
        case = cases[int(call.messages[1].split()[0])]
        return case.mended(case.wrong, "".join(call.messages[2:]))

    with Server(for_instructor) as server:
        python = environment_of("instructor", options.cache.resolve()) / "python"
        driver = Path(__file__).with_name("drivers") / "instructor_orders.py"
        done = subprocess.run([python, driver, server.url, str(len(cases))], stdout=subprocess.PIPE, check=True)
    results = map(json.loads, done.stdout.splitlines())
    tell("instructor", sum(result == case.right for result, case in zip(results, cases, strict=True)), server)


if __name__ == "__main__":
    main()
