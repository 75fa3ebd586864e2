"""Work out what a model can do from its SPEC, without loading it."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from burnish.core.chat import ModelProfile
from burnish.models import embedded_source, is_embedded, name_of
from burnish.models.embedded.gguf_header import general_metadata

SMALL_BELOW = 4e9
"""A model with fewer parameters than this counts as small."""
# Between the usual quantisations: a 3B model at 8 bits comes out small, and a 7B model at 4 bits does not.
BYTES_PER_PARAMETER = 0.9
# The "1m" in a name is the length of its context.
FEWEST_PARAMETERS = 10e6
_UNITS = {"m": 1e6, "b": 1e9}
_SIZE = re.compile(
    r"""
    (?<![a-z\d]) (?<!\d\.)    # not the "a3b" of "30b-a3b", which counts only the active experts
    (?: (?P<experts>\d{1,4}) x )?
    (?P<number> (?<=-)[01]_\d | \d{1,4} (?:\.\d{1,4})? )    # some names write 1.6 as "1_6"
    (?P<unit>[mb]) (?![a-z\d])
    """,
    re.VERBOSE,
)


def profile_of(spec: object) -> ModelProfile:
    """The profile of a SPEC or a model object. Of unknown size, an embedded model is small and a hosted one is not."""
    if isinstance(spec, str) and is_embedded(spec):
        size = _embedded_size(embedded_source(spec))
        return ModelProfile(small=size is None or size < SMALL_BELOW, holds_frame=True, holds_grammar=True)
    size = size_in_name(name_of(spec))
    return ModelProfile(small=size is not None and size < SMALL_BELOW)


@lru_cache
def size_in_name(name: str) -> float | None:
    """The number of parameters that a name states, as in `llama3.2:1b`, `SmolLM2-135M` or `mixtral:8x7b`.

    Of a name with slashes, the last part that states a size counts. Of several sizes there, the largest does.
    """
    for part in reversed(name.lower().split("/")):
        size = max(map(_parameters, _SIZE.finditer(part)), default=0)
        if size >= FEWEST_PARAMETERS:
            return size
    return None


def _parameters(size: re.Match[str]) -> float:
    return int(size["experts"] or 1) * float(size["number"].replace("_", ".")) * _UNITS[size["unit"]]


def _embedded_size(source: str) -> float | None:
    with suppress(OSError, RuntimeError):  # a path that cannot be read is reported when the model is loaded
        path = Path(source).expanduser()
        if path.is_file():
            return _size_of_gguf(path)
    return size_in_name(source)


def _size_of_gguf(path: Path) -> float:
    """The number of parameters: by the file's metadata, else by its name, else by its length."""
    metadata = general_metadata(path)
    count = metadata.get("general.parameter_count")
    if isinstance(count, int) and count > 0:
        return count
    label = str(metadata.get("general.size_label", ""))
    return size_in_name(label) or size_in_name(path.name) or path.stat().st_size / BYTES_PER_PARAMETER
