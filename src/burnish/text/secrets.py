"""Recognise secrets in environment variables and files, and mask them in a command's output."""

import json
import re
from collections.abc import Iterable, Iterator
from fnmatch import translate
from html import escape
from urllib.parse import quote

from burnish.text.code.grammar import language_of
from burnish.text.patterns import regex

SHORTEST = 8
"""The length of the shortest secret that is masked. A shorter value would also match ordinary text."""
_SECRET_NAME = regex(
    r"(?i)SECRET|PASSW(?:OR)?D|PASSPHRASE|CREDENTIAL|(?:KEY|TOKEN)$|(?:^|_)(?:KEY|APIKEY|TOKEN|PASS|PAT)(?:_|$)"
    r"|API_?KEYS|_(?:PWD|AUTH|AUTHORIZATION|COOKIE|DSN|WEBHOOK(?:_URL)?)$"
)
_GIT_SETTING = regex(r"GIT_CONFIG_KEY_\d+")  # it holds the name of a setting, and git fails without it
# After the user's name, unless it is a port and a path; or in the query.
_PASSWORD_IN_ADDRESS = regex(
    r"(://[^\s/:@'\"<>]{0,200}:)(?!\[secret|\d+/)[^\s'\"<>]{1,500}(?=@[\w\[])"
    r"|(?i:([?&;](?:password|passwd|pwd)=))(?!\[secret)[^\s&;'\"<>]+"
)
_KEY_HEADER = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# Between a key's lines stand line ends as they are or escaped, and whatever a test runner puts before each line.
_KEY_LINE = r"(?:\\+[rn]|&#1[03];|[\s\"'+>|#-]|\bE ){1,40}+[A-Za-z0-9+/=]{16,}+"
_PRIVATE_KEY = regex(
    rf"{_KEY_HEADER}(?:(?:(?!-----|</|\",\")[\s\S]){{0,20000}}+-----END [A-Z0-9 ]+-----|(?:{_KEY_LINE})+)"
)
_STARTS_WITH_KEY = regex(rf"\s*(?:{_KEY_HEADER}|PuTTY-User-Key-File-|AGE-SECRET-KEY-)")
_HOLDS_KEY = regex(rf'(?m)^[ \t]*{_KEY_HEADER}\s*$|{_KEY_HEADER}{_KEY_LINE}|"private_key": *"{_KEY_HEADER}')
_KEY_FILES = """
    *.pem *.key *.p8 *.p12 *.pfx *.jks *.keystore *.ppk id_rsa id_dsa id_ecdsa id_ed25519 .netrc .pgpass .pypirc
    .git-credentials .htpasswd credentials credentials.json client_secret*.json service[-_]account*.json
    secrets.json secrets.yaml secrets.yml secrets.toml
"""
_KEY_FILE = regex("|".join(map(translate, _KEY_FILES.split())))
_DOTENV = regex(r"(?:\.env(?:[._-].*)?|.*\.env(?:\.\w+)?|\.envrc|\.npmrc)$")


def is_named_like_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name)) and not _GIT_SETTING.fullmatch(name)


def holds_secret(name: str, value: str) -> bool:
    """Whether a variable must be kept from code that a model wrote."""
    return is_named_like_a_secret(name) or bool(_PASSWORD_IN_ADDRESS.search(value) or re.search(_KEY_HEADER, value))


def secrets_among(variables: Iterable[tuple[str, str | None]]) -> dict[str, str]:
    """Give the values that are to be masked, the longest first, each with its variable's name."""
    named = {(value or "").strip(): name for name, value in variables if is_named_like_a_secret(name)}
    return {value: named[value] for value in sorted(named, key=len, reverse=True) if len(value) >= SHORTEST}


def masked(text: str, secrets: dict[str, str]) -> str:
    """Replace these values, private keys and the passwords in addresses. Text in JSON or XML stays valid."""
    for value, name in secrets.items():
        for spelling in _spellings(value, text):
            text = text.replace(spelling, f"[secret:{name}]")
    text = _PRIVATE_KEY.sub("[secret: private key]", text)
    return _PASSWORD_IN_ADDRESS.sub(r"\1\2[secret]", text)


def _spellings(value: str, text: str) -> Iterator[str]:
    """The value as programs print it: plain, escaped, or with its middle left out as test runners do."""
    in_xml = escape(value, quote=False)
    in_attribute = in_xml.replace('"', "&quot;")
    yield from dict.fromkeys(
        [value, json.dumps(value)[1:-1], repr(value)[1:-1], in_xml, in_attribute, quote(value, "")]
    )
    if value[:SHORTEST] in text or value[-SHORTEST:] in text:
        for length in range(min(len(value), 500), SHORTEST - 1, -1):
            start, end = value[:length], value[-length:]
            if any(start + gap in text for gap in ("...", "…", "[")):
                yield start
            if any(gap + end in text for gap in ("...", "…", "chars]")):
                yield end


def is_dotenv(path: str) -> bool:
    return _DOTENV.match(path.rpartition("/")[2].lower()) is not None and not language_of(path, "")


def is_key_file(path: str, text: str) -> bool:
    """Whether the file holds keys or credentials, by its name or text. Source code with a key in it does not count."""
    if _KEY_FILE.match(path.rpartition("/")[2].lower()) or _STARTS_WITH_KEY.match(text):
        return True
    return "PRIVATE KEY" in text and not language_of(path, text) and _HOLDS_KEY.search(text) is not None
