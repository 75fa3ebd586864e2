"""Build notebooks."""

import json

import nbformat
from nbformat import v4

SECRET = "teh output that nobody may see"
PICTURE = {"image/png": "iVBORw0KGgoPICTURE"}


def analysis():
    """A notebook with a typo, an unused import, outputs and an attachment."""
    outputs = [v4.new_output("stream", text=f"{SECRET}\n"), v4.new_output("display_data", PICTURE)]
    cells = [
        v4.new_markdown_cell('# Sales\n\nWe recieve "café" orders.\n', id="fo", attachments={"a.png": PICTURE}),
        v4.new_code_cell("import os\nimport math\n\ndef area(r):\n    return math.pi * r**2", id="setup"),
        v4.new_markdown_cell("The area follows.", id="words"),
        v4.new_code_cell("%time x = 1\nprint(area(2))", id="result", outputs=outputs, execution_count=2),
    ]
    return f"{nbformat.writes(v4.new_notebook(cells=cells))}\n"


def valid(text):
    document = json.loads(text)
    nbformat.validate(document)
    return document


def sources(text):
    return ["".join(cell["source"]) for cell in valid(text)["cells"]]
