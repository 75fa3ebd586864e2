"""The files that are left out of drafts, reads, stores and reports unless the user names them."""

from pathlib import Path

from burnish.text.secrets import is_dotenv, is_key_file
from burnish.workspace.project import git


def is_secret_file(name: str, text: str) -> bool:
    """Whether it is a key file, or a dotenv file that git does not track. One that git tracks is no secret."""
    if is_dotenv(name):
        path = Path(name).absolute()
        folder = next(above for above in path.parents if above.is_dir())
        if not git(folder, "--literal-pathspecs", "ls-files", "--", str(path)):
            return True
    return is_key_file(name, text)
