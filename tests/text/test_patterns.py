import importlib
import pkgutil
import re

import pytest

import burnish
from burnish.text.patterns import regex


def test_a_pattern_is_compiled_only_when_it_is_used():
    broken = regex("(")
    with pytest.raises(re.error):
        broken.search("")


def test_a_pattern_keeps_its_flags():
    assert regex("a+", re.I).findall("aA b A") == ["aA", "A"]


@pytest.mark.parametrize("package", ["checks", "text", "workspace"])
def test_every_pattern_at_the_top_of_a_module_compiles(package):
    for found in pkgutil.walk_packages([f"{burnish.__path__[0]}/{package}"], f"burnish.{package}."):
        if ".probe." in found.name:  # it starts to record when it is imported
            continue
        for value in vars(importlib.import_module(found.name)).values():
            if isinstance(value, type(regex(""))):
                assert value.search
