"""Prints what the default fixes cost llama.cpp on an NVIDIA card. Needs PYTHONPATH=tests/support.

The models have the layers of a 7B Llama, but only eight of them, and random weights. Arguments name the formats.
"""

import itertools
import json
import random
import struct
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from card import VULKAN
from harness import PREFIXES, SPVMEND, run

WIDTH, HIDDEN, HEADS, LAYERS, WORDS = 4096, 11008, 32, 8, 32000
ROUNDS = 4
BARE, MENDED = ["--disable", "all"], []
# ggml's number for the format, and the weights and bytes in one block.
FORMATS = {
    "Q4_0": (2, 32, 18),
    "Q8_0": (8, 32, 34),
    "Q2_K": (10, 256, 84),
    "Q3_K": (11, 256, 110),
    "Q4_K": (12, 256, 144),
    "Q5_K": (13, 256, 176),
    "Q6_K": (14, 256, 210),
    "IQ2_XS": (17, 256, 74),
    "IQ4_XS": (23, 256, 136),
    "BF16": (30, 1, 2),
}
FLOAT = (0, 1, 4)
SETTINGS = {
    "general.architecture": "llama",
    "tokenizer.ggml.model": "none",
    "llama.vocab_size": WORDS,
    "llama.context_length": 4096,
    "llama.embedding_length": WIDTH,
    "llama.feed_forward_length": HIDDEN,
    "llama.block_count": LAYERS,
    "llama.attention.head_count": HEADS,
    "llama.attention.layer_norm_rms_epsilon": 1e-5,
}


def shapes():
    yield from {"token_embd": (WIDTH, WORDS), "output_norm": (WIDTH,), "output": (WIDTH, WORDS)}.items()
    layer = dict.fromkeys(["attn_q", "attn_k", "attn_v", "attn_output"], (WIDTH, WIDTH))
    layer |= {"attn_norm": (WIDTH,), "ffn_norm": (WIDTH,)}
    layer |= {"ffn_gate": (WIDTH, HIDDEN), "ffn_up": (WIDTH, HIDDEN), "ffn_down": (HIDDEN, WIDTH)}
    for number in range(LAYERS):
        yield from ((f"blk.{number}.{name}", shape) for name, shape in layer.items())


def string(text):
    return struct.pack("<Q", len(text)) + text.encode()


def setting(value):
    if isinstance(value, str):
        return struct.pack("<I", 8) + string(value)
    return struct.pack("<II", 4, value) if isinstance(value, int) else struct.pack("<If", 6, value)


def write_model(path, weights):
    """In GGUF 3. With every byte below 16, each scale is a small float, wherever the format keeps it."""
    tensors, size = dict(shapes()), 0
    head = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(SETTINGS))
    head += b"".join(string(key) + setting(value) for key, value in SETTINGS.items())
    for name, shape in tensors.items():
        number, block_weights, block_bytes = weights if shape[1:] else FLOAT
        head += string(f"{name}.weight") + struct.pack(f"<I{len(shape)}QIQ", len(shape), *shape, number, size)
        size += shape[0] // block_weights * block_bytes * (shape[1] if shape[1:] else 1)
    noise = bytes(random.Random(1).choices(range(16), k=1 << 20))
    with path.open("wb") as file:
        file.write(head + bytes(-len(head) % 32))
        file.writelines([noise] * (size // len(noise) + 1))


def speeds(model, flags):
    """Tokens a second in the fastest repetition: for a prompt of 512, and for generating 32."""
    cache = model.with_suffix(".mended" if flags == MENDED else ".bare")
    cache.mkdir(exist_ok=True)
    bench = [PREFIXES / "llama/bin/llama-bench", "--model", model, "--output", "json"]
    bench += ["--n-gen", 32, "--repetitions", 30]
    done = run(SPVMEND, "run", *flags, "--", *bench, env=VULKAN.env | {"__GL_SHADER_DISK_CACHE_PATH": cache})
    return [max(test["samples_ts"]) for test in json.loads(done.stdout)]


def main():
    with tempfile.TemporaryDirectory() as folder:
        models = [Path(folder, name) for name in sys.argv[1:] or FORMATS]
        for model in models:
            write_model(model, FORMATS[model.name])
        # A first run takes up to a minute to fill the driver's cache.
        with ThreadPoolExecutor() as pool:
            list(pool.map(lambda pair: speeds(*pair), itertools.product(models, [BARE, MENDED])))

        for model in models:
            rounds = [speeds(model, BARE) + speeds(model, MENDED) for _ in range(ROUNDS)]
            prompt, generation, mended_prompt, mended_generation = map(max, zip(*rounds, strict=True))
            print(
                f"{model.name:7} prompt {prompt:6.0f} tokens/s, cost {prompt / mended_prompt - 1:+4.0%};"
                f" generation {generation:4.0f} tokens/s, cost {generation / mended_generation - 1:+4.0%}",
                flush=True,
            )


if __name__ == "__main__":
    main()
