"""Small seeded programs that leave an integer in N, by the means that scripts use to arrive at a size."""

import random

PRELUDE = """\
import contextlib, functools, math
a, b, c = 3, 8, 21
sizes = [4, 6, 10]
table = {"x": 5, "y": 12}
alias = sizes
class Config:
    n = 7
    def __init__(self, m=2):
        self.m = m
    def grow(self, by):
        self.m += by
        return self.m
class Wide(Config):
    def grow(self, by):
        return super().grow(2 * by)
config = Config()
def bump(by=a):
    global b
    b += by
    return b
def push(items, value):
    items.append(value)
    return len(items)
def twice(function):
    return lambda *values, **named: 2 * function(*values, **named)
def pure(x, y=2):
    return x * y + c
"""
PLACES = ["a", "b", "c", "sizes[0]", "alias[-1]", 'table["x"]', "Config.n", "config.m", "config.n"]
EXPRESSIONS = [
    *(f"({{e}} {operator} {{e}})" for operator in ("+", "-", "*", "&", "|", "^", "and", "or")),
    *(f"({{e}} {operator} {{d}})" for operator in ("//", "%")),
    "({e} if {t} else {e})",
    "min({e}, {e})",
    "max({e}, {e})",
    "abs({e})",
    "-{e}",
    "~{e}",
    "int({e} / {d})",
    "round({e} / {d})",
    "math.ceil({e} / {d})",
    "divmod({e}, {d})[1]",
    "({e}).bit_length()",
    "int({t})",
    "len(sizes)",
    "sum(sizes)",
    "sum(table.values())",
    "sorted(sizes)[0]",
    "sum(i * {e} for i in range(3))",
    "[i + a for i in sizes][1]",
    'table.get("z", {e})',
    "pure({e})",
    "pure(y={e}, x={e})",
    "(lambda v: v + b)({e})",
    "functools.partial(pure, y=3)({e})",
    "Wide({e}).grow({e})",
    "bump()",
    "config.grow({e})",
    "push(alias, {e})",
]
TESTS = ["{e} < {e}", "{e} == {e}", "{e} in sizes", "not {e}", "0 < {e} <= 20", "alias is sizes", '"z" in table']
STATEMENTS = [
    *["{p} = {e}"] * 4,
    "{p} += {e}",
    "a, b = b, {e}",
    "a, *rest = sizes",
    "a = c = {e}",
    "{e}",
    "sizes.append({e})",
    "sizes.insert(0, {e})",
    "alias.reverse()",
    "alias += [{e}]",
    "alias = alias + [{e}]",
    "sizes = list(sizes)",
    "table.update(x={e})",
    'table.setdefault("z", {e})',
    'setattr(config, "m", {e})',
    'globals()["c"] = {e}',
    "config = Wide({e})",
    "pure = twice(lambda x, y=2: x + y)",
    "print(c := {e})",
    "if {t}:\n{s}",
    "if {t}:\n{s}\nelse:\n{s}",
    "for k in range(3):\n{s}",
    "for k in (1, 2):\n{s}\n    if {t}:\n        break\nelse:\n{s}",
    "for k in range(4):\n    if k % 2:\n        continue\n{s}",
    "while a < 40:\n    a += 17",
    "try:\n{s}\n    table['absent']\n{s}\nexcept KeyError:\n{s}",
    "try:\n    import absent_module\nexcept ImportError:\n{s}\nelse:\n{s}\nfinally:\n{s}",
    "with contextlib.suppress(ZeroDivisionError):\n{s}\n    1 // 0\n{s}",
]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)

    def fill(self, form, depth):
        parts = {
            "e": lambda: self.expression(depth - 1),
            "t": lambda: "(" + self.fill(self.random.choice(TESTS), depth - 1) + ")",
            "d": lambda: self.random.choice(["2", "3", "-4", "7"]),
            "p": lambda: self.random.choice(PLACES),
            "s": lambda: "    " + self.statement(depth - 1).replace("\n", "\n    "),
        }
        first, *rest = form.split("{")
        return first + "".join(parts[piece[0]]() + piece[2:] for piece in rest)

    def expression(self, depth):
        if depth <= 0 or self.random.random() < 0.3:
            return self.random.choice([*PLACES, "1", "5", "16", "(-3)"])
        return self.fill(self.random.choice(EXPRESSIONS), depth)

    def statement(self, depth):
        return self.fill(self.random.choice([form for form in STATEMENTS if depth > 1 or "\n" not in form]), depth)


def program(seed):
    """Its text, and the N that Python gives it."""
    writer = Writer(seed)
    body = [writer.statement(3) for _ in range(writer.random.randrange(5))]
    text = PRELUDE + "\n".join([*body, f"N = {writer.expression(3)} % 997 + 1\n"])
    names = {"print": lambda value: None}
    exec(text, names)
    return text, names["N"]
