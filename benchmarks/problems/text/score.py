import math
from pydoc_data.topics import topics

from solution import Predictor

predictor, length = Predictor(), 0.0
for byte in " ".join(topics["execmodel"].split()).encode()[:6000]:
    for bit in map(int, f"{byte:08b}"):
        chance = min(max(predictor.chance_of_one(), 1e-6), 1 - 1e-6)
        length -= math.log2(chance if bit else 1 - chance)
        predictor.see(bit)
print(round(length))
