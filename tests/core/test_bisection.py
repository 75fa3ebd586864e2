"""The search over items and a predicate, with no drafts and no checks."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.core.bisection import largest


def search(items, faults, suspects=(), allowance=10_000):
    """What the search finds, and each distinct set that it asked about."""
    asked = {}

    def faults_of(some, ahead):
        yield
        if frozenset(some) not in asked and len(asked) >= allowance:
            return None
        return asked.setdefault(frozenset(some), faults(set(some)))

    searching = largest(list(items), faults_of, suspects)
    try:
        while True:
            next(searching)
    except StopIteration as found:
        return found.value, list(asked)


def one_fault_for(harmful, groups=()):
    """As a check that says only pass or fail: it fails for a harmful item, and for a part of a group."""

    def faults(some):
        parted = any(some & set(group) and not some >= set(group) for group in groups)
        return ["fails"] if parted or some & set(harmful) else []

    return faults


@pytest.mark.parametrize("culprit", [0, 21, 63])
def test_one_culprit_among_many_is_found_by_halving(culprit):
    parting, asked = search(range(64), one_fault_for([culprit]))
    assert (list(parting.left), len(parting.taken)) == ([culprit], 63)
    assert len(asked) <= 8


def test_a_right_suspect_is_confirmed_with_one_more_question():
    parting, asked = search(range(64), one_fault_for([21]), suspects={21})
    assert (list(parting.left), len(asked)) == ([21], 2)


def test_a_wrong_suspect_is_not_blamed():
    assert list(search(range(16), one_fault_for([3]), suspects={9})[0].left) == [3]


@pytest.mark.parametrize("size", [2, 7, 40])
def test_any_number_of_items_that_only_work_together_outlive_a_harmful_one(size):
    harmful = size // 2
    group = [item for item in range(size + 1) if item != harmful]
    parting, asked = search(range(size + 1), one_fault_for([harmful], [group]))
    assert list(parting.left) == [harmful]
    assert len(asked) <= 40 + 5 * (size + 1)


def test_several_pairs_outlive_several_harmful_items():
    parting, _ = search(range(8), one_fault_for([2, 6], [(0, 7), (1, 4), (3, 5)]))
    assert sorted(parting.left) == [2, 6]


def test_culprits_with_faults_of_their_own_are_not_tried_again():
    parting, asked = search(range(6), lambda some: sorted(some & {1, 3, 5}), suspects={1, 3, 5})
    assert parting.left == {1: [1], 3: [3], 5: [5]}
    assert len(asked) <= 6


def test_what_could_not_be_tried_is_left_with_no_fault():
    parting, _ = search(range(8), one_fault_for([7]), allowance=2)
    assert (parting.taken, parting.left) == ([0, 1, 2, 3], dict.fromkeys([4, 5, 6, 7], ()))


@given(st.integers(1, 9), st.data())
def test_what_is_taken_is_sound_and_nothing_is_lost(count, data):
    subsets = st.sets(st.integers(0, count - 1), max_size=3)
    harmful, group = data.draw(subsets), data.draw(subsets)
    faults = one_fault_for(harmful, [group])
    parting, _ = search(range(count), faults, data.draw(subsets))
    assert not faults(set(parting.taken))
    assert sorted([*parting.taken, *parting.left]) == list(range(count))
    assert set(parting.left) == harmful | (group if group & harmful else set())
