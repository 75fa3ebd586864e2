import random

from solution import choose

chance, rooms = random.Random(1), []
for _ in range(3000):
    item = min(90, max(8, round(chance.weibullvariate(45, 3))))
    index = choose(item, tuple(rooms))
    if index is None:
        rooms.append(100 - item)
    else:
        assert rooms[index] >= item, "the item does not fit"
        rooms[index] -= item
    rooms = [room for room in rooms if room]
print(sum(rooms))
