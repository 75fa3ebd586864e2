"""GEPA on one document, with codespell as its evaluator. Runs in GEPA's own environment."""

import subprocess
import sys
from pathlib import Path

from gepa.optimize_anything import EngineConfig, GEPAConfig, ReflectionConfig, optimize_anything
from gepa.utils.stop_condition import ScoreThresholdStopper

path = Path(sys.argv[1])


def evaluate(candidate):
    path.write_bytes(candidate.encode())
    findings = subprocess.run(["codespell", path], capture_output=True, text=True).stdout
    return 1 / (1 + len(findings.splitlines())), {"findings": findings}


config = GEPAConfig(
    engine=EngineConfig(max_candidate_proposals=3, use_cloudpickle=False, parallel=False, cache_evaluation=True),
    reflection=ReflectionConfig(reflection_lm="openai/perfect"),
    stop_callbacks=ScoreThresholdStopper(1.0),
)
result = optimize_anything(path.read_bytes().decode(), evaluator=evaluate, objective="Fix the spelling.", config=config)
path.write_bytes(result.best_candidate.encode())
