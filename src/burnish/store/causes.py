"""The name under which a kind of finding is stored beside the lessons about it. It is part of the store's format."""

import re

from burnish.core.defect import Defect
from burnish.core.finding import Violation


def cause(defect: Defect) -> str:
    """Name what a finding is about, in a way that holds in any draft."""
    finding = defect.finding
    # The names of criteria and of cases are only their places in a file.
    named = re.search(r"\(criterion: .*\)$|(?<=: )for the input .*(?= the reply was )", finding.message, re.S)
    if named:
        about = named[0]
    elif finding.rule and not isinstance(finding, Violation):
        about = finding.rule
    else:
        about = defect.gist
    return f"{finding.check}: {about}"[:300]
