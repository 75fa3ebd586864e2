"""Which changes to a checker's settings ask less of the code, and which tests a file declares."""

import random

import pytest

from burnish.text.code.declared_tests import declared_tests
from burnish.text.data.checker_settings import loosenings
from burnish.text.draft import File

LOOSER = [
    ("pyproject.toml", '[tool.ruff.lint]\nselect = ["E", "F"]\n', '[tool.ruff.lint]\nselect = ["E"]\n'),
    ("pyproject.toml", "[tool.mypy]\nstrict = true\n", "[tool.mypy]\nstrict = false\n"),
    ("pyproject.toml", "[tool.coverage.report]\nfail_under = 90\n", "[tool.coverage.report]\nfail_under = 70\n"),
    ("pytest.ini", "[pytest]\naddopts = -q\n", "[pytest]\naddopts = -q --deselect test_a.py::test_b\n"),
    ("setup.cfg", "[flake8]\nmax-line-length = 88\n", "[flake8]\nmax-line-length = 200\n"),
    ("tsconfig.json", '{"compilerOptions": {"strict": true,}} // base', '{"compilerOptions": {"strict": false}}'),
    (".eslintrc.json", '{"rules": {"eqeqeq": "error"}}', '{"rules": {"eqeqeq": "off"}}'),
    (".eslintignore", "dist\n", "dist\nsrc\n"),
    ("burnish.toml", 'check = ["pytest", "mypy"]\n', 'check = ["pytest"]\n'),
]
TEST_FILES = {
    "test_a.py": "class TestA:\n    def test_one(self):\n        assert 1 == 1\n",
    "a.test.js": "describe('a', () => {\n  it('test_one', () => { expect(1).toBe(1) })\n})\n",
    "a_test.go": 'package a\n\nfunc Test_one(t *testing.T) {\n\tif 1 != 1 { t.Fatal("no") }\n}\n',
    "src/lib.rs": "#[cfg(test)]\nmod tests {\n    #[test]\n    fn test_one() { assert_eq!(1, 1); }\n}\n",
}


@pytest.mark.parametrize(("path", "strict", "loose"), LOOSER)
def test_only_the_change_that_asks_less_is_named(path, strict, loose):
    assert len(loosenings(path, strict, loose)) == 1
    assert loosenings(path, loose, strict) == []


def test_other_settings_and_a_checker_that_is_being_set_up_are_not_named():
    assert loosenings("pyproject.toml", '[tool.hatch]\nexclude = ["a"]\n', '[tool.hatch]\nexclude = ["a", "b"]\n') == []
    assert loosenings("ruff.toml", "", 'exclude = ["vendor"]\n') == []


@pytest.mark.parametrize("path", TEST_FILES)
def test_a_test_is_found_with_its_place(path):
    (test,) = declared_tests(path, File(TEST_FILES[path]))
    assert (test.name.lower(), test.name in test.span.of(TEST_FILES[path])) == ("test_one", True)


def damaged(text, rng):
    for _ in range(rng.randint(0, 3)):
        at = rng.randint(0, len(text))
        text = (
            text[:at]
            + rng.choice(["", "[", "]", '"', "=", "\n", "%", "1", "{", "null", "é"])
            + text[at + rng.randint(0, 6) :]
        )
    return text


def test_damaged_files_never_raise_and_a_file_never_loosens_itself():
    rng = random.Random(1)
    for _ in range(600):
        path, strict, loose = rng.choice(LOOSER)
        old, new = damaged(strict, rng), damaged(loose, rng)
        assert all(each.key for each in loosenings(path, old, new))
        assert loosenings(path, old, old) == []
        path, text = rng.choice(list(TEST_FILES.items()))
        text = damaged(text, rng)
        assert all(0 <= test.span.start < test.span.end <= len(text) for test in declared_tests(path, File(text)))


def test_a_setting_of_ruffs_that_moves_under_lint_is_the_same():
    assert loosenings("pyproject.toml", '[tool.ruff]\nignore = ["E1"]\n', '[tool.ruff.lint]\nignore = ["E1"]\n') == []
