"""What people are shown of a run or a vetting: on a terminal, as HTML, as Markdown and as SARIF."""
