"""GEPA on a suite of cases. Prints the prompt that it chooses, its task calls, and its reviser's calls and tokens."""

import json
import sys
from urllib.request import Request, urlopen

import gepa
from follower import follow
from gepa.adapters.default_adapter.default_adapter import EvaluationResult

url, model, prompt, labels, cases, allowance = json.load(sys.stdin)
asked, usages = set(), []


def answer(messages):
    """As in Burnish, a question that was answered before is not counted again."""
    question = messages[0]["content"], messages[1]["content"]
    asked.add(question)
    return follow(*question, labels)


def reflect(text):
    body = json.dumps({"model": model, "messages": [{"role": "user", "content": text}]}).encode()
    reply = json.load(urlopen(Request(f"{url}/chat/completions", body)))
    usages.append(reply["usage"]["total_tokens"])
    return reply["choices"][0]["message"]["content"]


def judge(case, reply):
    right = reply == case["answer"]
    return EvaluationResult(float(right), "Right." if right else f"Wrong: the label is {case['answer']}.")


result = gepa.optimize(
    seed_candidate={"prompt": prompt},
    trainset=[{"input": case["input"], "answer": case["expected"], "additional_context": {}} for case in cases],
    task_lm=answer,
    evaluator=judge,
    reflection_lm=reflect,
    max_metric_calls=allowance,
)
print(json.dumps([result.best_candidate["prompt"], len(asked), len(usages), sum(usages)]))
