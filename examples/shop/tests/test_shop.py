from shop import cheapest, total


def test_total():
    assert total([2, 3]) == 5


def test_cheapest():
    assert cheapest([2, 3]) == 2
