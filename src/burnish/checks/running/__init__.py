"""Run the checks on a draft with no needless reruns, and verify that their results can be trusted."""
