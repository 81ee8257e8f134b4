"""Writes random kernels whose results OpenCL C defines exactly.

Each item works on its own variables and its own slices of global, local and private memory, which
it reads and writes at every width. Between barriers its control flow depends on its data, and has
loops, switches and gotos into the middle of both. Around barriers the whole group takes one way.

PoCL crashes on barriers among such code. So with -DREPLAY a kernel has none: it logs what it would
tell the others, and hears what they logged in the run before. Each run gets one more of them right.

    python generator.py SEED      prints one
"""

import random
import sys

GROUP, SLICE, MAX_EXCHANGES = 16, 32, 6
VARIABLES = "abcd"
SIZES = {"uchar": 1, "char": 1, "ushort": 2, "short": 2, "uint": 4, "ulong": 8}
VECTORS = {"uchar4": 4, "ushort2": 4, "uint2": 8, "uint4": 16}
MEMORIES = {"mine": "global", "shared": "local", "lent": "local", "own": "private"}
EXPRESSIONS = [
    *(f"(X {op} Y)" for op in "+-*&|^"),
    "(X << (Y & 31))",
    "(X >> (Y & 31))",
    "(uint)((int)X >> (Y & 31))",
    "(X / (Y | 1))",
    "(uint)((short)X % (int)((char)Y | 1))",
    "(uint)((short)X / (int)((char)Y | 1))",
    "(uint)(char)X",
    "(uint)(ushort)X",
    "(uint)(ushort)((ushort)X << 8 | (ushort)Y >> 8)",
    "(uint)(((ulong)X << 32 | Y) * 0x9e3779b97f4a7c15UL >> 23)",
    "(X < Y ? X : Y + 1)",
    "rotate(X, Y)",
    "mul_hi(X, Y)",
    "(clz(X) + popcount(Y))",
    "(uint)add_sat((short)X, (short)Y)",
    "(uint)convert_uchar_sat((int)X >> 22)",
    "as_uint(as_uchar4(X).wzyx + as_uchar4(Y))",
    "as_uint(as_ushort2(X) * as_ushort2(Y) >> (ushort2)(3))",
    "as_uint(rotate(as_ushort2(X), (ushort2)(8, 3)))",
    "as_uint(max(as_char4(X), as_char4(Y)))",
    "(uint)((float)(X & 0xfff) * (float)(Y & 0xfff))",
]
HEAD = """
ALIASES
#ifdef REPLAY
#define EXCHANGE(given, taken, from) \\
    told[exchanges * get_global_size(0) + id] = given; \\
    taken += heard[exchanges++ * get_global_size(0) + id - lid + from]
#else
#define EXCHANGE(given, taken, from) \\
    tile[lid] = given; barrier(CLK_LOCAL_MEM_FENCE); \\
    taken += tile[from]; barrier(CLK_LOCAL_MEM_FENCE)
#endif

void stir(uint *x, uint *y, uint by) {
    if (by & 1) return;
    *x += *y ^ by;
    *y = *y * 3 + 1;
}

kernel void k(global uint4 *out, global uint4 *memory, local uint4 *lent_to_all, uint seed,
              global uint *told, global const uint *heard) {
    local uint4 shared_by_all[GROUP * SLICE / 16];
    local uint tile[GROUP];
    uint4 own_words[SLICE / 16];
    uint id = get_global_id(0), lid = get_local_id(0), turn = seed + get_group_id(0), fuel = 24;
    uint a = id * 2654435761u + seed, b = a >> 7 ^ id, c = id, d = seed;
    uint n0 = 0, n1 = 0, n2 = 0, n3 = 0, exchanges = 0;
    global uchar *mine = (global uchar *)memory + id * SLICE;
    local uchar *shared = (local uchar *)shared_by_all + lid * SLICE;
    local uchar *lent = (local uchar *)lent_to_all + lid * SLICE;
    uchar *own = (uchar *)own_words;
    for (int i = 0; i < SLICE; i++)
        shared[i] = lent[i] = own[i] = mine[i] + i;
"""
TAIL = """
    for (int i = 0; i < SLICE; i++)
        d = d * 31 + shared[i] + 3 * lent[i] + 7 * own[i];
    out[id] = (uint4)(a, b, c, d);
}
"""


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.pick, self.below = self.random.choice, self.random.randrange
        self.labels = 0

    def expression(self, depth=2):
        if depth == 0 or self.below(5) == 0:
            return self.pick([*VARIABLES, *VARIABLES, f"{self.below(2**32)}u", "lid"])
        x, y = self.expression(depth - 1), self.expression(depth - 1)
        return self.pick(EXPRESSIONS).replace("X", "{0}").replace("Y", "{1}").format(x, y)

    def condition(self):
        one = f"({self.expression(1)} >> {self.below(12)} & {self.pick('137')})"
        return one if self.below(4) else f"({one} {self.pick(['&&', '||'])} {self.condition()})"

    def place(self, name, size):
        memory = self.pick(list(MEMORIES))
        space = MEMORIES[memory]
        if space == "local" and self.below(4) == 0:
            memory = f"({self.condition()} ? shared : lent)"
        index = self.pick([self.expression(1), str(self.below(SLICE))])
        return f"(({space} any_{name} *){memory})[{index} % {SLICE // size}]"

    def access(self):
        variable = self.pick(VARIABLES)
        name, size = self.pick([*SIZES.items(), *VECTORS.items()])
        place = self.place(name, size)
        if self.below(2):
            return f"{variable} += {place}{'.y' if name in VECTORS else ''};"
        if name in VECTORS:
            return f"{place} += ({name})(({name[:-1]}){variable});"
        return f"{place} = {self.expression()} * 0x100000001UL;"

    def simple(self):
        kind = self.below(8)
        if kind < 3:
            return self.access()
        if kind == 3:
            x, y = self.random.sample(VARIABLES, 2)
            return f"stir({self.condition()} ? &{x} : &{y}, &{y}, {self.expression(1)});"
        return f"{self.pick(VARIABLES)} {self.pick('+^')}= {self.expression()};"

    def statement(self, depth, in_loop):
        """Loops end because their counters only grow, and gotos because each costs fuel."""
        kind = self.below(11) if depth < 4 else self.below(6)
        if kind == 0:
            self.labels += 1
            return f"label{self.labels}: {self.simple()}"
        if kind == 1:
            return f"if ({self.condition()} && fuel) {{ fuel--; goto SOMEWHERE; }}"
        if kind == 2 and in_loop:
            return f"if ({self.condition()}) {self.pick(['break', 'continue'])};"
        if kind < 6:
            return self.simple()
        counter, limit = f"n{depth}", f"({self.pick(VARIABLES)} & 3)"
        if kind == 6:
            return (
                f"for ({counter} = 0; {counter} < {limit}; {counter}++) {self.block(depth, True)}"
            )
        if kind == 7:
            return f"{counter} = 0; while ({counter}++ < {limit}) {self.block(depth, True)}"
        if kind == 8:
            keys = [f"case {key}" for key in self.random.sample(range(6), 3)] + ["default"]
            cases = (
                f"{k}: {self.block(depth + 1, in_loop)} {self.pick(['', 'break;'])}" for k in keys
            )
            return f"switch ({self.expression(1)} % 6) {{ {' '.join(cases)} }}"
        other = f" else {self.block(depth, in_loop)}" if self.below(2) else ""
        return f"if ({self.condition()}) {self.block(depth, in_loop)}{other}"

    def block(self, depth, in_loop, least=1):
        count = least + self.below(3)
        return "{\n" + "\n".join(self.statement(depth + 1, in_loop) for _ in range(count)) + "\n}"

    def divergent(self):
        """Code without barriers, whose gotos stay within it."""
        self.labels = first = self.labels + 1
        pieces = f"label{first}: {self.block(0, False, least=3)}".split("SOMEWHERE")
        aims = [f"label{self.random.randint(first, self.labels)}" for _ in pieces[1:]] + [""]
        return "".join(piece + aim for piece, aim in zip(pieces, aims, strict=True))

    def exchange(self):
        given, taken = self.pick(VARIABLES), self.pick(VARIABLES)
        return f"EXCHANGE({given}, {taken}, (lid + {1 + self.below(GROUP - 1)}) % GROUP);"

    def together(self):
        body = f"{self.divergent()}\n{self.exchange()}"
        skip = f"if ({self.condition()}) continue;\n{self.simple()}"
        return self.pick(
            [
                body,
                f"if (turn >> {self.below(3)} & 1) {{ {body} }}",
                f"for (uint i = 0; i <= turn % 3; i++) {{ {body}\n{skip} }}",
                f"{{ uint i = 0; while (i++ <= turn % 3) {{ {body}\n{skip} }} }}",
            ]
        )


def kernel(seed):
    generator = Generator(seed)
    aliases = "".join(
        f"typedef {name} __attribute__((may_alias)) any_{name};\n" for name in SIZES | VECTORS
    )
    body = "\n".join([generator.together(), generator.together(), generator.divergent()])
    sizes = f"#define GROUP {GROUP}\n#define SLICE {SLICE}\n"
    return sizes + HEAD.replace("ALIASES", aliases) + body + TAIL


if __name__ == "__main__":
    print(kernel(int(sys.argv[1])))
