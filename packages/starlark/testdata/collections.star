# JavaScript's special names are ordinary keys, and never attributes
names = ["__proto__", "constructor", "toString", "prototype", "length", "type", "frozen", "fields"]
d = {name: 1 for name in names}
eq(d.keys(), names)
eq(struct(**d).__proto__, 1)
eq(json.decode('{"__proto__": 1}').keys(), ["__proto__"])
eq([n for n in names for v in ["", [], {}, (), 1, None, len, struct(), lambda: 0] if hasattr(v, n)], [])
fails(lambda: "{constructor}".format(), "not found")
---
# a dict keeps insertion order, and None is a value like any other
d = {"b": None, "a": 1} | {"b": None, "c": 2}
eq([d.get("b", 5), d.setdefault("b", 5), d.popitem(), d.pop("a"), d.popitem()], [None, None, ("b", None), 1, ("c", 2)])
d["z"] = 1
eq(d.popitem(), ("z", 1))
fails(lambda: {1: 0, 1.0: 0}, "duplicate key")
fails(lambda: {"name": 1}["nmae"], 'did you mean "name"')
---
# sets combine by operator and by method
a = set([3, 1, 2])
b = set([2, 4])
eq(str([a | b, a & b, a - b, a ^ b, set()]), "[set([3, 1, 2, 4]), set([2]), set([3, 1]), set([3, 1, 4]), set()]")
eq([a.union([5], [6]), a.intersection([1, 2], [2])], [set([1, 2, 3, 5, 6]), set([2])])
eq([a.issuperset([1]), a.issubset(b), a.isdisjoint([9]), a.discard(9), a.pop()], [True, False, True, None, 3])
a.symmetric_difference_update([1, 7, 7])
eq(a, set([7, 2]))
fails(lambda: a.remove(9), "not found")
fails(lambda: a < b, "unsupported comparison")
---
# augmented assignment changes a collection in place, and evaluates its target once
def check():
    items, table, calls = [1], {}, []
    aliases = (items, table)
    items += (2,)
    items += items
    table |= {"k": 1}
    table[calls.append(0) or "k"] += 1
    eq([aliases, calls], [([1, 2, 1, 2], {"k": 2}), [0]])
check()
---
# a collection is locked while a loop or a sort runs over it
items = [2, 1]
def first():
    for item in items:
        return item
fails(lambda: [items.pop() for _ in items], "during iteration")
fails(lambda: sorted(items, key = items.append), "during iteration")
items.append(first())
eq(items, [2, 1, 2])
---
# sorting is stable in both directions
words = ["bb", "a", "cc", "d"]
eq(sorted(words, key = len), ["a", "d", "bb", "cc"])
eq(sorted(words, key = len, reverse = True), ["bb", "cc", "a", "d"])
eq([min(words, key = len), max(words, key = len), max(1, 2.5)], ["a", "bb", 2.5])
---
# a value that contains itself prints, but does not compare or encode
a, b = [], []
a.append(a)
b.append(b)
eq(str(a), "[[...]]")
fails(lambda: a == b, "contains itself")
fails(lambda: json.encode(a), "contains itself")
---
# a struct is an immutable record
point = struct(y = 2, x = 1)
eq([point, str(point), dir(point), {point: 1}[struct(x = 1, y = 2)]], [struct(x = 1, y = 2), "struct(x = 1, y = 2)", ["x", "y"], 1])
def move():
    point.x = 2
fails(move, "cannot set field .x")
