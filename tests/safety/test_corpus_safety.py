"""Every patch, alone and all together, on real modules: a seeded sample, or all with SPVMEND_TEST_WHOLE_CORPUS=1."""

import os
import random
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import LIBCLC_FOLDER, LLAMA_LIBRARY, libclc_modules, llama_modules
from harness import TEST_PROGRAMS, current_tool, need, run
from hosts import spirv_patches

SAMPLE = 40


def test_valid_stays_valid_and_a_second_rewrite_changes_nothing(tmp_path):
    need(LLAMA_LIBRARY)
    need(LIBCLC_FOLDER)
    shaders, kernels = llama_modules(), libclc_modules()
    assert len(shaders) == 2194 and kernels
    if not os.environ.get("SPVMEND_TEST_WHOLE_CORPUS"):
        shaders, kernels = random.Random(1).sample(shaders, SAMPLE), kernels[:1]
    inputs = {str(tmp_path / f"{module.name}.spv"): module for module in shaders + kernels}
    for path, module in inputs.items():
        Path(path).write_bytes(module.code)
    (tmp_path / "out").mkdir()

    patches = spirv_patches()
    done = run(TEST_PROGRAMS / "safety-corpus", ",".join(patches), tmp_path / "out", *inputs, timeout=None)
    rows = [line.split("\t") for line in done.stdout.splitlines()]
    origins = {output: (path, patch) for path, patch, output, _ in rows if output}

    def complaint(path, origin):
        """What the current spirv-val says; "" for a valid module."""
        flags = [] if inputs[origin] in kernels else ["--target-env", "vulkan1.3"]
        done = run(current_tool("spirv-val"), *flags, path, check=False)
        return f"{done.returncode}: {done.stderr[:500]}" if done.returncode else ""

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        complaints = dict(zip(origins, pool.map(lambda out: complaint(out, origins[out][0]), origins), strict=True))
    invalid = {path for path in {origins[out][0] for out in origins if complaints[out]} if complaint(path, path)}
    spoilt = [(*origins[out], text) for out, text in complaints.items() if text and origins[out][0] not in invalid]

    changes = Counter(patch for _, patch, output, _ in rows if output)
    print(f"{len(inputs)} modules, {len(invalid)} of them invalid before; {len(patches)} patches")
    print(f"{len(origins)} distinct outputs: {dict(changes)}")
    print("left as they were:", *Counter((patch, why) for _, patch, _, why in rows if why).most_common(20), sep="\n")
    assert not spoilt, spoilt[:5]
    assert len(invalid) < len(inputs) / 10, "the validator refuses the inputs, and so judges nothing"
    assert {"all", "volatile-local"} <= set(changes)
    shutil.rmtree(tmp_path)  # gigabytes, for the whole corpus
