"""What a model is shown of an edit, and how its reply is read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.core.decision import Rules
from burnish.core.findings.gradient import Measurement
from burnish.core.offer import offer_of
from burnish.prompts.tags import escape
from burnish.run.probes.showing import sites_of, ways_in
from burnish.run.probes.writing import MOST_SITES, in_groups, read_probes

from support.server import probes
from support.suite import code, draft_of

CART = """class Cart:
    def total(self):
        return self._net() + 1

    def _net(self):
        first = 1
        second = 2
        third = 3
        return first + second + third
"""


def sites(old, new):
    offer = offer_of(Measurement(draft_of(old), {}), draft_of(new), Rules())
    return sites_of(offer, offer.edits)


def test_edits_in_one_function_are_shown_together_with_all_of_it():
    [site] = sites(CART, CART.replace("= 1", "= 0").replace("= 3", "= 4"))
    assert (site.names, len(site.hunks)) == (["Cart", "_net"], 2)
    assert [line[0] for line in site.diff.split("\n")] == list(" -+ -+ ")


def test_a_private_function_is_followed_to_a_caller_that_the_tests_use():
    [site] = sites({"cart.py": CART}, {"cart.py": CART.replace("= 3", "= 4")})
    files = {"cart.py": CART, "test_cart.py": "from cart import Cart\n\ndef test_it(cart):\n    assert cart.total()\n"}
    assert ways_in(site, draft_of(files).files) == [
        "cart.py, in Cart.total: return self._net() + 1",
        "test_cart.py: assert cart.total()",
    ]


def test_javascript_is_shown_how_its_tests_load_it():
    old = "function add(a, b) {\n  return a + b;\n}\nmodule.exports = { add };\n"
    [site] = sites({"calc.js": old}, {"calc.js": old.replace("+", "-")})
    files = {"calc.js": old, "calc.test.js": 'const calc = require("./calc");\nit("adds", () => calc.add(1, 2));\n'}
    assert ways_in(site, draft_of(files).files) == [
        "calc.js: module.exports = { add };",
        'calc.test.js: it("adds", () => calc.add(1, 2));',
        'calc.test.js: const calc = require("./calc");',
    ]


def test_of_a_very_long_function_only_the_lines_near_the_edit_are_shown():
    old = "def f():\n" + "".join(f"    x = {n}\n" for n in range(400))
    [site] = sites(old, old.replace("= 200", "= -1"))
    assert ("= 180" in site.diff, "= 100" in site.diff) == (True, False)


def test_sites_share_requests_by_language():
    old = {"m.py": code("1 " * (MOST_SITES + 1)), "m.js": "exports.a = 1;\n"}
    groups = in_groups(sites(old, {path: text.replace("1\n", "2\n").replace("1;", "2;") for path, text in old.items()}))
    assert [(group[0].language, len(group)) for group in groups] == [
        ("JavaScript", 1),
        ("Python", MOST_SITES),
        ("Python", 1),
    ]


@pytest.mark.parametrize(
    ("reply", "programs"),
    [
        ("I see no difference.", []),
        ("Here:\r\n<probe>\r\nprint(1)\r\nprint(2)\r\n</probe>", ["print(1)\nprint(2)"]),
        (probes("```python\nprint(1)\n```", "print(1)", " ", "x" * 5000), ["print(1)"]),
        ("<think>a <probe>\nno\n</probe></think>" + probes("a") + "\n<probe>\nprint(", ["a"]),
        ("Each is a <probe> element.\n" + probes("a"), ["a"]),
    ],
)
def test_only_whole_programs_are_taken_from_a_reply(reply, programs):
    assert read_probes(reply) == programs


@given(st.lists(st.lists(st.sampled_from(["a", "\n", "<probe>", "</probe>", "&lt;", "<", " "])).map("".join)))
def test_any_program_comes_back_from_a_reply_as_it_was(programs):
    expected = list(dict.fromkeys(filter(None, map(str.strip, programs))))
    assert read_probes(probes(*map(escape, programs))) == expected
