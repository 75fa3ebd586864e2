import json
import string
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.text.secrets import is_dotenv, is_key_file, masked, secrets_among

BODY = "ZHVtbXkgZHVtbXkgZHVtbXkgZHVtbXk"
HEADER = "-----BEGIN RSA " + "PRIVATE KEY-----"
PEM = f"{HEADER}\n{BODY}\n{BODY}==\n{HEADER.replace('BEGIN', 'END')}\n"
VALUES = st.text(string.ascii_letters + string.digits + string.punctuation, min_size=8).map(lambda text: f"k9{text}z")


def test_only_long_values_of_variables_named_like_secrets_count():
    variables = {"A_KEY": "12345678", "B_KEY": "1234567", "HOME": "/home/someone", "C_TOKEN": None}
    assert secrets_among(variables.items()) == {"12345678": "A_KEY"}


@given(VALUES)
def test_a_value_is_masked_in_text_json_and_xml_which_stay_valid(value):
    secrets, expected = {value: "KEY"}, "got [secret:KEY]."
    said = f"got {value}."
    element = ElementTree.Element("failure", message=said)
    element.text = said
    read = ElementTree.fromstring(masked(ElementTree.tostring(element, "unicode"), secrets))
    assert masked(said, secrets) == json.loads(masked(json.dumps(said), secrets)) == expected
    assert read.text == read.get("message") == expected


def test_the_ends_of_a_value_that_a_test_runner_shortened_are_masked():
    secrets = {"sk-dummy-0123456789abcdefghijklmnop": "KEY"}
    assert masked("assert 'sk-dummy-012...defghijklmnop' == 1", secrets) == "assert '[secret:KEY]...[secret:KEY]' == 1"
    assert masked("sk-dummy-012[9 chars]defghijklmnop", secrets) == "[secret:KEY][9 chars][secret:KEY]"


@pytest.mark.parametrize(
    "printed", [PEM, json.dumps({"key": PEM}), PEM.replace("\n", "\nE     "), repr(PEM), f"{HEADER}\n{BODY}\n"]
)
def test_a_private_key_is_masked_and_what_follows_it_is_not(printed):
    hidden = masked(f"{printed}\nFAILED test_a.py::test_b", {})
    assert (BODY in hidden, hidden.endswith("\nFAILED test_a.py::test_b")) == (False, True)


def test_the_password_in_an_address_is_masked():
    assert (
        masked("at redis://:p@ss@db:1/0 and 'x://ann:pw@h'", {})
        == "at redis://:[secret]@db:1/0 and 'x://ann:[secret]@h'"
    )
    assert masked("db://u:a/b@h db://h?password=pw&a=1", {}) == "db://u:[secret]@h db://h?password=[secret]&a=1"
    plain = "http://localhost:8080/a@b and file:///a.py:3: ann@example.org"
    assert masked(plain, {}) == plain


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a/deploy.PEM", "", True),
        ("id_ed25519", "", True),
        ("backup.dat", PEM, True),
        ("account.json", json.dumps({"private_key": PEM}), True),
        ("tls.crt", f"A certificate.\n{PEM}", True),
        ("deploy.txt", f"Bag Attributes\n{HEADER}\nProc-Type: 4,ENCRYPTED\n", True),
        ("guide.md", f"A key starts with `{HEADER}`.", False),
        ("test_keys.py", f'KEY = """{PEM}"""', False),
        ("credentials.py", "", False),
    ],
)
def test_key_files_are_known_by_name_or_header(path, text, expected):
    assert is_key_file(path, text) == expected


def test_dotenv_files_are_known_by_name():
    names = ".env", "a/.env.local", "prod.env.local", "app.env.py", ".environment"
    assert list(map(is_dotenv, names)) == [True, True, True, False, False]
