import random

from solution import Policy

chance, policy, held, misses = random.Random(1), Policy(), set(), 0
names = list(range(50_000))
chance.shuffle(names)
for step in range(30_000):
    phase, draw = step // 5000, chance.random()
    if draw < 0.55:
        key = names[phase * 150 + int(2000 ** chance.random())]
    elif draw < 0.8:
        key = names[5000 + step // 4 % (120 + 40 * phase)]
    else:
        key = names[10_000 + step]
    victim = policy.request(key, len(held) >= 200)
    if key not in held:
        misses += 1
        if len(held) >= 200:
            held.remove(victim)
        held.add(key)
print(misses)
