"""Seeded random compute shaders with every kind of structured control flow. Each lane works on its own word."""

import random
import re

HEAD = """#version 450
layout(local_size_x = 16) in;
layout(binding = 0) buffer Words { uint w[]; };
#define OWN w[gl_GlobalInvocationID.x]
"""
# Past what spvmend leaves alone, and short of what the driver gets wrong.
DEEP_NEST = "".join(f"if (x % 97u == {n}u) OWN += {n}u; else " for n in range(66)) + "y++;"


class Program:
    def __init__(self, seed):
        self.random, self.loops = random.Random(seed), 0

    def value(self):
        terms = ["x", "y", "OWN", "a[x & 3u]", f"{self.random.randrange(99)}u"]
        left, right = self.random.sample(terms, 2)
        return f"({left} {self.random.choice('+-^*')} {right})"

    def condition(self):
        test = f"({self.value()} >> {self.random.randrange(3)} & 3u) == {self.random.randrange(4)}u"
        return self.random.choice([test, f"!({test})", f"({test} || OWN++ % 5u == 0u)"])

    def statement(self, depth, exits, calls):
        def body(*more):
            return self.block(depth - 1, [*exits, *more], calls)

        kind = self.random.choice(["if", "else", "for", "do", "switch", "exit", "plain"] if depth else ["plain"])
        if kind in ("for", "do"):
            self.loops += 1
            i, inner = f"i{self.loops}", body("break;", "continue;")
            if kind == "for":
                return f"for (uint {i} = y & 1u; {i} < 3u; {i}++) {{ x += {i}; {inner} }}"
            return f"uint {i} = 0u; do {inner} while (++{i} < 3u && {self.condition()});"
        if kind == "switch":
            cases = (
                f"{label}: {body('break;')} {self.random.choice(['', 'break;'])}" for label in ("case 1u", "case 3u")
            )
            return f"switch ({self.value()} & 3u) {{ case 0u: {' '.join(cases)} default: {body()} }}"
        if kind == "exit":
            return f"if ({self.condition()}) {{ OWN += x; {self.random.choice(exits)} }}"
        if kind == "plain":
            value = f"helper({self.value()}, y)" if calls and self.random.random() < 0.1 else self.value()
            return f"{self.random.choice(['x', 'y', 'OWN', 'a[y & 3u]'])} += {self.condition()} ? {value} : 1u;"
        return f"if ({self.condition()}) {body()}" + (f" else {body()}" if kind == "else" else "")

    def block(self, depth, exits, calls):
        return "{ " + " ".join(self.statement(depth, exits, calls) for _ in range(self.random.randint(1, 2))) + " }"

    def main_body(self, nest):
        parts = [self.block(3, ["return;"], True) for _ in range(2)]
        around = self.random.choice(["{%s}", "for (uint r = 0u; r <= (y & 1u) && r < 2u; r++) {%s}"])
        return "uint a[4] = uint[](1u, x, y, 4u);" + around % (nest + parts[0]) + parts[1]


def random_shader(seed, nest=DEEP_NEST):
    program = Program(seed)
    helper = "uint a[4] = uint[](x, y, 2u, 3u);" + program.block(2, ["return y;"], False)
    return f"""{HEAD}
        uint helper(uint x, uint y) {{ {helper} return x ^ y; }}
        void main() {{
            uint x = OWN, y = x * 7u >> 2;
            {program.main_body(nest)}
            OWN += x * 3u + y + a[0] + a[3];
        }}"""


def as_kernel(shader):
    """The same program in OpenCL C."""
    body = shader.removeprefix(HEAD).replace("void main()", "kernel void k(global uint *w)")
    body = re.sub(r"uint\[\]\((.*?)\)", r"{\1}", body)
    body = re.sub(
        r"\b(helper|f|g|h)\((uint )?", lambda call: f"{call[1]}({'global uint *w, uint ' if call[2] else 'w, '}", body
    )
    return "#define OWN w[get_global_id(0)]\n#define atomicOr(word, bits) atomic_or(&word, bits)\n" + body
