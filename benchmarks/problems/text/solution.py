"""Predict 6,000 bytes of English, one bit at a time, the highest bit first. The score is the code's length in bits."""


class Predictor:
    def __init__(self):
        self.counts, self.bits = {}, 1

    def chance_of_one(self):
        zeros, ones = self.counts.get(self.bits, (1, 1))
        return ones / (zeros + ones)

    def see(self, bit):
        zeros, ones = self.counts.get(self.bits, (1, 1))
        self.counts[self.bits] = zeros + 1 - bit, ones + bit
        self.bits = 2 * self.bits + bit if self.bits < 128 else 1
