import pytest

from support.project import PYTEST

NAME = "test_the_total_of_an_order_with_a_discount_and_free_shipping_is_rounded_to_cents"


def progress(project, check):
    project.write("a.py", "total = 1\n")
    return project.run("refine", "a.py", "--check", check, "--agent", "true", "--rounds", "1").err


def test_a_failing_test_with_a_long_name_is_shown_by_the_start_of_its_name(project):
    project.write("test_a.py", f"def {NAME}():\n    assert False\n")
    assert f'working on "{f"test_a.py::{NAME}"[:49]}…"' in progress(project, PYTEST)


@pytest.mark.parametrize(("message", "shown"), [("x" * 50, "x" * 50), ("bad " + "x" * 60, "bad " + "x" * 45 + "…")])
def test_a_message_is_cut_at_fifty_characters_wherever_its_spaces_are(project, message, shown):
    assert f'working on "{shown}"' in progress(project, f"echo 'a.py:1: {message}'; false")
