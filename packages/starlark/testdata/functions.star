# arguments bind by position, by name and by spreading
def f(a, b = 2, *rest, c, d = None, **options):
    return (a, b, rest, c, d, options)
eq(f(1, c = 3), (1, 2, (), 3, None, {}))
eq(f(1, None, c = 3, *[4, 5], **{"e": 6}), (1, None, (4, 5), 3, None, {"e": 6}))
fails(lambda: f(), 'missing arguments "a", "c"')
fails(lambda: f(1, a = 1, c = 1), 'multiple values for parameter "a"')
fails(lambda: f(1, c = 1, **{"c": 2}), "multiple values")
fails(lambda: (lambda a, *, b = 1: 0)(1, 2), "at most 1 positional argument")
---
# a closure sees later assignments, and a default is made once
def make():
    get = lambda: value
    value = 1
    value = 2
    return get
def collect(item, items = []):
    items.append(item)
    return len(items)
eq([make()(), collect(0), collect(0)], [2, 1, 2])
---
# a comprehension has its own variables
x = [[1, 2], [3]]
eq([x for x in x for x in x if x != 2], [1, 3])
eq({k: v for k, (v, _) in [("a", (1, 0))]}, {"a": 1})
eq(x, [[1, 2], [3]])
---
# break, continue and return leave the right block
def scan():
    seen = []
    for i in range(9):
        for j in range(9):
            if j == 0: continue
            elif j > 1: break
            else: seen.append((i, j))
        if i == 1:
            return seen
eq(scan(), [(0, 1), (1, 1)])
---
# a function may not call itself, even through another
def ping(): return pong()
def pong(): return ping()
fails(ping, "ping called recursively")
