"""Problems of our own, in the shape of HumanEval's. Prompts and defaults for code are chosen on these alone."""

# The signature, what it does, and its cases. The first two cases are visible, and all of them score it.
_PROBLEMS = [
    ("run_lengths(text: str) -> str", "Replace each run of one character by the character and the length of the run.",
     [("'aaabcc'", "a3b1c2"), ("''", ""), ("'zz'", "z2"), ("'aba'", "a1b1a1")]),
    ("second_largest(numbers: list)", "Return the second largest distinct number, or None if there is none.",
     [("[4, 9, 9, 2]", 4), ("[3, 3]", None), ("[]", None), ("[-1, -5]", -5)]),
    ("clock(seconds: int) -> str", "Write a number of seconds as minutes and seconds. Hours count as 60 minutes.",
     [("65", "1:05"), ("3600", "60:00"), ("0", "0:00"), ("599", "9:59")]),
    ("initials(name: str) -> str", "Return the capital initials of the words, each followed by a full stop.",
     [("'oak tree'", "O.T."), ("'  elm '", "E."), ("''", ""), ("'a b c'", "A.B.C.")]),
    ("peaks(heights: list) -> list", "Return the indexes of the items that are higher than both their neighbours.",
     [("[1, 3, 2, 5, 4]", [1, 3]), ("[2, 2, 1]", []), ("[]", []), ("[5, 1, 2, 1]", [2])]),
    ("swap_pairs(text: str) -> str", "Swap each pair of characters. An odd one at the end stays.",
     [("'abcd'", "badc"), ("'abc'", "bac"), ("''", ""), ("'x'", "x")]),
    ("digit_root(number: int) -> int", "Add up the digits again and again until one is left. Keep the number's sign.",
     [("942", 6), ("-38", -2), ("0", 0), ("-9", -9)]),
    ("longest_gap(days: list) -> int", "The days come in any order. Return the most days missing between two of them.",
     [("[1, 9, 4]", 4), ("[7]", 0), ("[2, 3]", 0), ("[10, 1]", 8)]),
    ("mask(card: str) -> str", "Replace every digit but the last two with #. Other characters stay.",
     [("'12-34'", "##-34"), ("'7'", "7"), ("'1 2 3'", "# 2 3"), ("'98765'", "###65")]),
    ("alternate(a: list, b: list) -> list", "Take items from a and b in turn, and then the rest of the longer list.",
     [("[1, 2, 3], [9]", [1, 9, 2, 3]), ("[], [5, 6]", [5, 6]), ("[1], [2]", [1, 2]), ("[1], [2, 3]", [1, 2, 3])]),
    ("ordinal(number: int) -> str", "Write the number with its English ordinal ending.",
     [("22", "22nd"), ("113", "113th"), ("1", "1st"), ("11", "11th")]),
    ("squeeze(text: str) -> str", "Remove the vowels from each word, unless the vowel begins the word.",
     [("'open the door'", "opn th dr"), ("'a'", "a"), ("''", ""), ("'eat apples'", "et appls")]),
    ("balance_point(weights: list) -> int", "Return the first index with equal sums on either side of it, or -1.",
     [("[1, 2, 9, 3]", 2), ("[1, 2]", -1), ("[4]", 0), ("[]", -1)]),
    ("coins(amount: int) -> list", "Return how many coins of 25, 10 and 1 pay the amount, taking the largest first.",
     [("62", [2, 1, 2]), ("9", [0, 0, 9]), ("0", [0, 0, 0]), ("35", [1, 1, 0])]),
    ("rising_runs(numbers: list) -> list", "Cut the list into its longest strictly rising runs.",
     [("[1, 2, 2, 5, 0]", [[1, 2], [2, 5], [0]]), ("[]", []), ("[3]", [[3]]), ("[2, 1]", [[2], [1]])]),
    ("snake(name: str) -> str", "Turn a name in camelCase or PascalCase into snake_case.",
     [("'seedTray'", "seed_tray"), ("'BedRowTwo'", "bed_row_two"), ("''", ""), ("'x'", "x")]),
]  # fmt: skip


def problems():
    for signature, purpose, cases in _PROBLEMS:
        name = signature.partition("(")[0]
        examples = "".join(f"    >>> {name}({given})\n    {wanted!r}\n" for given, wanted in cases[:2])
        yield {
            "task_id": name,
            "entry_point": name,
            "prompt": f'def {signature}:\n    """{purpose}\n{examples}    """\n',
            "visible_tests": [f"assert {name}({given}) == {wanted!r}" for given, wanted in cases[:2]],
            "test": "def check(f):\n" + "".join(f"    assert f({given}) == {wanted!r}\n" for given, wanted in cases),
        }
