"""The name under which a kind of finding is stored beside the lessons about it. It is part of the store's format."""

import re

from burnish.core.defect import Defect
from burnish.core.finding import Violation


def cause(defect: Defect) -> str:
    """What a finding is about, in any draft."""
    finding = defect.finding
    # The names of criteria and of cases are only their places in a file.
    named = re.search(r"\(criterion: .*\)$|(?<=: )for the input .*(?= the reply was )", finding.message, re.S)
    about = named[0] if named else defect.gist if isinstance(finding, Violation) else finding.rule or defect.gist
    return f"{finding.check}: {about}"[:300]
