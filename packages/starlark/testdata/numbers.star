# ints have no fixed width
eq(1 << 100, 1267650600228229401496703205376)
eq((1 << 100) // (1 << 98), 4)
eq([0x1F, 0o17, 0b101, ~5, -7 >> 1, 6 & 3, 6 | 3, 6 ^ 3], [31, 15, 5, -6, -4, 2, 7, 5])
---
# division rounds down, and a remainder has the divisor's sign
eq([7 // 2, -7 // 2, 7 // -2, -7 % 2, 7 % -2], [3, -4, -4, 1, -1])
eq([7 / 2, -7.0 // 2, -7.5 % 2], [3.5, -4.0, 0.5])
fails(lambda: 1 // 0, "division by zero")
fails(lambda: 1.0 % 0, "modulo by zero")
fails(lambda: 1 << -1, "negative shift")
---
# operators bind as the grammar says
eq([1 + 2 * 3, 2 * 3 + 1, 10 - 3 - 2, 1 | 2 ^ 3 & 4, 1 << 1 + 1, -2 * -3], [7, 7, 5, 3, 4, 6])
eq([not 1 == 2, not 0 and 0, 0 and 1 or 2, 1 or 0 and 0, 1 not in [2]], [True, 0, 2, 1, True])
---
# an int and a float compare exactly, and are one dict key when equal
eq((1 << 53) + 1 == float(1 << 53), False)
eq({1: "a", 1 << 70: "b"}[1.0], "a")
eq({1 << 70: "b"}[float(1 << 70)], "b")
eq(len({1: 0, True: 0, "1": 0, (1,): 0, "\0(i1,)": 0}), 5)
eq(sorted([float("nan"), float("inf"), 1]), [1, float("inf"), float("nan")])
---
# floats print in their shortest form
eq(str([1.0, 0.1, -0.0, 1200.0, 1.2e12, 1e-7, 1e100, float("-inf")]), "[1.0, 0.1, -0.0, 1200.0, 1.2e+12, 1e-07, 1e+100, -inf]")
eq("%e %f %G %d %x %o" % (1.23e12, 1.5, 1e45, 2.9, -255, 8), "1.230000e+12 1.500000 1E+45 2 -ff 10")
---
# conversions accept only well-formed text
eq([int("-0x1f", 0), int("0b0", 16), int("z", 36), int("007"), int(-2.9), int(True)], [-31, 176, 35, 7, -2, 1])
eq([float("1e3"), float(".5"), abs(-3), abs(-0.5)], [1000.0, 0.5, 3, 0.5])
[fails(lambda: int(text), "invalid literal") for text in ["", "-", " 1", "1.0", "0x1", "1_0"]]
fails(lambda: float("0x10"), "invalid literal")
fails(lambda: float(1 << 2000), "too large")
fails(lambda: int(float("nan")), "cannot convert")
fails(lambda: True + 1, "bool + int")
fails(lambda: ~1.0, "~float")
---
# a range is never spelt out
big = range(0, 1 << 50, 3)
eq([len(big), big[-1], 9 in big, 10 in big], [375299968947542, (1 << 50) - 1, True, False])
eq(list(range(10)[::-3]), [9, 6, 3, 0])
eq(range(0), range(5, 2))
eq(str([range(3), range(1, 3), range(1, 9, 2)]), "[range(3), range(1, 3), range(1, 9, 2)]")
