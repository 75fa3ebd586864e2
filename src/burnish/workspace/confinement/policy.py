"""What a command may do. Every mechanism holds a command to the same policy."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from burnish.text.draft import Draft
from burnish.text.file_types import is_data, is_settings_file
from burnish.text.formats import is_document
from burnish.text.patterns import regex
from burnish.text.secrets import holds_secret
from burnish.workspace.command_files import runs_tests, runs_the_draft

_DOCUMENTS_THAT_RUN = ".ipynb", ".rmd", ".qmd"
_OF_TOOLS = regex(
    r"PATH|HOME|USER|LANG|LANGUAGE|LC_\w+|TZ|TERM|CI|NO_COLOR|VIRTUAL_ENV|CONDA_PREFIX|PYTHONPATH|PYTHONHASHSEED"
    r"|PYTEST_ADDOPTS|PYENV_(?:ROOT|VERSION)|NODE_PATH|GO(?:FLAGS|ROOT|PATH)|(?:CARGO|RUSTUP|JAVA)_HOME"
    r"|RUSTUP_TOOLCHAIN|CC|CXX|LD_LIBRARY_PATH|CLASSPATH|UV_NO_SYNC"
)


@dataclass(frozen=True)
class Policy:
    """What a command may read, write and reach. The defaults are for code that a model wrote."""

    network: bool = False
    all_variables: bool = False
    variables: frozenset[str] = frozenset()
    """The environment variables that are passed on even if they hold a secret."""
    writes: Literal["work copy", "all but the project", "anywhere"] = "work copy"
    exposed: tuple[Path, ...] | None = None
    """If not None, a command may read only these, the system's programs, its own tools and the work copy."""

    @property
    def is_sandbox(self) -> bool:
        return self.exposed is not None

    @property
    def is_restricted(self) -> bool:
        """Whether the policy withholds the network or some environment variables."""
        return not (self.network and self.all_variables)

    def lifted(self) -> "Policy":
        """Return this policy with the network and every variable allowed. The limits on files stay."""
        return replace(self, network=True, all_variables=True)

    def withheld(self, env: Mapping[str, str]) -> list[str]:
        """Name the variables that the command does not get. `--sandbox` passes on only those that tools need."""
        if self.all_variables:
            return []
        names = sorted(env.keys() - self.variables)
        if self.is_sandbox:
            return [name for name in names if not _OF_TOOLS.fullmatch(name)]
        return [name for name in names if holds_secret(name, env[name])]


UNCONFINED = Policy(network=True, all_variables=True, writes="anywhere")
TRUSTED = Policy(network=True, all_variables=True, writes="all but the project")
"""The policy for the user's own code, and for an agent, which needs its logins: only the project is read-only."""


@dataclass(frozen=True)
class Confinement:
    """Chooses the policy of each command of a run."""

    policy: Policy
    """The policy for a command that may run the draft."""
    beside_code: bool = False
    """Code that is not the user's own lies in the work copy, whatever the draft holds."""
    test_runners: set[str] = field(default_factory=set)
    """The command lines that were seen to run tests."""

    def runs_code(self, draft: Draft) -> bool:
        return self.beside_code or holds_code(draft)

    def policy_for(self, line: str, draft: Draft, folder: Path) -> Policy:
        """Choose a command's policy. One that only reads prose or data, like a link checker, keeps network and keys."""
        if self.policy.is_sandbox or not self.policy.is_restricted or self.runs_code(draft):
            return self.policy
        may_run_it = self.is_test_runner(line, folder) or runs_the_draft(line, draft.files)
        return self.policy if may_run_it else self.policy.lifted()

    def is_test_runner(self, line: str, folder: Path) -> bool:
        return any(known in line for known in self.test_runners) or runs_tests(line, folder)


def holds_code(draft: Draft) -> bool:
    return any(is_code(path, "#!" if file.stands_for else file.text) for path, file in draft.files.items())


def is_code(path: str, text: str) -> bool:
    """Whether anything may run the file. Settings count, since they name commands and plug-ins."""
    if path.lower().endswith(_DOCUMENTS_THAT_RUN) or is_settings_file(path):
        return True
    return not (is_document(path, text) or is_data(path))
