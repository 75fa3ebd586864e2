"""GEPA on a suite of cases, until it has used so many tokens. Prints the prompt that it chooses, and its tokens."""

import json
import sys
from urllib.request import Request, urlopen

import gepa
from gepa.adapters.default_adapter.default_adapter import EvaluationResult

url, prompt, cases, allowance = json.load(sys.stdin)
used, known = 0, {}


def ask(text, limit):
    """As in Burnish, a question that was answered before costs nothing."""
    global used
    if text not in known:
        body = json.dumps({"messages": [{"role": "user", "content": text}], "max_tokens": limit}).encode()
        reply = json.load(urlopen(Request(f"{url}/chat/completions", body)))
        used += sum(reply["usage"].values())
        known[text] = reply["choices"][0]["message"]["content"]
    return known[text]


def follow(messages):
    method, given = messages[0]["content"], messages[1]["content"]
    return ask(method.replace("{input}", given) if "{input}" in method else f"{method.rstrip()}\n\n{given}", 16)


def judge(case, reply):
    right = reply.strip().casefold() == case["answer"]
    return EvaluationResult(float(right), "Right." if right else f"The whole reply must be {case['answer']!r}.")


result = gepa.optimize(
    seed_candidate={"prompt": prompt},
    trainset=[{"input": given, "answer": expected, "additional_context": {}} for given, expected in cases],
    task_lm=follow,
    evaluator=judge,
    reflection_lm=lambda text: ask(text, 400),
    stop_callbacks=lambda state: used >= allowance or state.i > 200,
)
print(json.dumps([result.best_candidate["prompt"], used]))
