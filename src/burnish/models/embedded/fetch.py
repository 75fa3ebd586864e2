"""Find the GGUF file for `local:SOURCE`, downloading and converting it the first time."""

import hashlib
import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock

from burnish.core.errors import ModelError
from burnish.staging import Staged, clear_leftovers

Progress = Callable[[str, int, int], None]
CONFIGURATION = ("config.json", "tokenizer.json", "tokenizer_config.json")
CHAT_TEMPLATE = "chat_template.jinja"
QUANTISATIONS = ("q4_0", "q4_k_m", "q5_k_m", "q8_0")


def cache_folder() -> Path:
    default = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "burnish"
    return Path(os.environ.get("BURNISH_CACHE") or default).absolute() / "models"


def fetch(source: str, progress: Progress) -> Path:
    """Return the GGUF file for `source`, downloading and converting it into the cache on first use.

    The cached name appears only once the file is whole, so an interruption leaves nothing broken.
    """
    local = Path(source)
    if local.is_file():
        return local
    name = source.replace("/", "--").removesuffix(".gguf")
    if local.is_dir():
        stamps = [(str(path.resolve()), path.stat().st_mtime_ns) for path in sorted(local.iterdir())]
        name = f"{local.name}-{hashlib.sha256(repr(stamps).encode()).hexdigest()[:12]}"
    target = cache_folder() / f"{name}.gguf"
    if target.exists():
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    progress(f"Preparing {source}, once, in {target.parent}", 0, 0)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            target.unlink(missing_ok=True)  # it may be a link to a download that is gone
            _build(local if local.is_dir() else _download(source, progress), target, progress)
    return target


def _build(found: Path, target: Path, progress: Progress) -> None:
    from burnish.models.embedded.convert import convert, require_convertible

    if found.is_file():
        target.symlink_to(found)
        return
    require_convertible(found)
    clear_leftovers(target.parent)
    with Staged(target) as staged:
        convert(found, staged.temporary, lambda done, total: progress("Converting the model", done, total))
        staged.write(())
        staged.commit()


def _download(source: str, progress: Progress) -> Path:
    """Download a model from Hugging Face, and return its GGUF file or the folder of its checkpoint."""
    from huggingface_hub import hf_hub_download, list_repo_files
    from tqdm import tqdm

    from burnish.models.embedded.convert import require_convertible

    class Bar(tqdm):  # type: ignore[type-arg]  # generic in its stubs only
        def __init__(self, *arguments: Any, **options: Any) -> None:
            total, initial = options.get("total"), options.get("initial", 0)
            super().__init__(total=total, initial=initial, file=io.StringIO(), mininterval=0.3)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            progress("Downloading the model", int(self.n), int(self.total or 0))

    parts = source.split("/")
    repo, named = "/".join(parts[:2]), "/".join(parts[2:])
    try:
        files = [named] if named else list_repo_files(repo)
        weights = [file for file in files if file.endswith(".safetensors") and "/" not in file]
        if chosen := choose_gguf(files):
            return Path(hf_hub_download(repo, chosen, tqdm_class=Bar))
        if not weights:
            raise ModelError(f"{source} holds neither safetensors weights nor a single-file GGUF model")
        for file in CONFIGURATION:
            folder = Path(hf_hub_download(repo, file)).parent
        if CHAT_TEMPLATE in files:
            hf_hub_download(repo, CHAT_TEMPLATE, revision=folder.name)
        require_convertible(folder)
        for file in weights:
            hf_hub_download(repo, file, revision=folder.name, tqdm_class=Bar)
    except ModelError:
        raise
    except Exception as error:  # the hub client raises its own errors, its HTTP library's and the disk's
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0]
        raise ModelError(f"could not download {source} from Hugging Face: {cause}") from error
    return folder


def choose_gguf(files: list[str]) -> str | None:
    """Pick the GGUF file whose quantisation runs best on a CPU, skipping split models and `mmproj` files."""
    whole = [f for f in sorted(files) if f.endswith(".gguf") and "-of-0" not in f and "mmproj" not in f]
    preferred = [file for kind in QUANTISATIONS for file in whole if kind in file.lower()]
    return next(iter(preferred + whole), None)
