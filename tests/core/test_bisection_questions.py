"""What the search asks, and what it says that it may ask next."""

import pytest

from burnish.core.bisection import bisect, largest


def questions(search, count, is_faulty):
    """Each set that the search asks about, with those that it says may follow."""

    def faults_of(some, ahead):
        yield set(some), [set(each) for each in ahead]
        return ["fails"] if is_faulty(set(some)) else []

    return list(search(range(count), faults_of))


@pytest.mark.parametrize("culprits", [{0}, {3}, {1, 4}, {0, 2, 5}])
def test_every_later_question_is_foretold_and_none_that_is_known_to_fail(culprits):
    asked = questions(bisect, 6, culprits.intersection)
    for number, (_, ahead) in enumerate(asked):
        failed = [some for some, _ in asked[:number] if some & culprits]
        later = [some for some, _ in asked[number + 1 :] if some not in failed]
        assert all(some in ahead for some in later)
        assert not any(some in ahead for some in failed)


def test_the_likeliest_next_question_is_the_one_after_a_fault():
    assert questions(bisect, 4, lambda some: False)[0][1][0] == {0, 1}


@pytest.mark.parametrize("count", [2, 3, 4])
def test_putting_items_back_asks_about_no_set_twice_and_never_about_none(count):
    first = len(questions(bisect, count, bool))
    again = [frozenset(some) for some, _ in questions(largest, count, bool)[first:]]
    assert len(set(again)) == len(again) == 2**count - 1


def test_a_set_that_failed_is_not_put_back_again_once_others_have_come_back():
    def is_faulty(some):
        return some != {1, 2, 3}

    again = [frozenset(some) for some, _ in questions(largest, 5, is_faulty)[len(questions(bisect, 5, is_faulty)) :]]
    assert len(set(again)) == len(again)
