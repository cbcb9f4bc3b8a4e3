"""The Vulkan layer, through Debian's loader and a current one. The programs keep their structures read-only."""

import json
import re
import shutil
from pathlib import Path

import pytest
from harness import (
    BUILD,
    LAVAPIPE_22,
    LAVAPIPE_26,
    PREFIXES,
    SPVMEND,
    TEST_PROGRAMS,
    VALIDATION,
    VULKAN_DRIVERS,
    compile_glsl,
    need,
    read_log,
    run,
    scratch_file,
)

LAYER = "libspvmend-vulkan-layer.so"
MANIFEST = "share/vulkan/implicit_layer.d/spvmend.json"
BUFFER = "layout(binding = 0) buffer Words { int w[]; };"

# Each time that this rule is applied, the first word comes out one higher.
COUNTING_RULE = (
    "summary = Count\nchanges-results = yes\nmatch = BitwiseXor(a: int, b)\nreplace = IAdd(BitwiseXor(a, b), 1)\n"
)
COUNTING_BODY = "w[0] = w[1] ^ w[2];"
UNMENDED, MENDED_ONCE = "0 -5 -5", "1 -5 -5"
COUNT = ["--disable", "all", "--patch", "count"]
NOTHING = ["--disable", "all"]


@pytest.fixture(autouse=True)
def counting_patch(config_folder):
    (config_folder / "count.rule").write_text(COUNTING_RULE)


@pytest.fixture(params=["debian-loader", "current-loader"])
def loader(request, monkeypatch, tmp_path):
    if request.param == "current-loader":
        (tmp_path / "libvulkan.so.1").symlink_to(need(PREFIXES / "tools/lib/libvulkan.so.1"))
        monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))


def shader(stage="comp", body=COUNTING_BODY):
    extension = "#extension GL_EXT_ray_tracing : require" if stage == "rgen" else ""
    body += "gl_PointSize = 1;" if stage == "vert" else ""
    source = f"#version 460\n{extension}\n{BUFFER}\nvoid main() {{ {body} }}"
    return scratch_file(compile_glsl(source, stage=stage, target="vulkan1.2" if stage == "rgen" else "vulkan1.0"))


def launch(program, *arguments, flags=None, driver=LAVAPIPE_26, env=None, **options):
    """Returns what the program printed, and the warnings. Without `flags` it runs bare."""
    log = scratch_file("")
    prefix = [] if flags is None else [SPVMEND, "run", "--log", log, *flags, "--"]
    # Freed memory is overwritten, so that a copy that goes too soon shows.
    env = driver.env | {"MALLOC_PERTURB_": "165"} | (env or {})
    done = run(*prefix, TEST_PROGRAMS / f"vulkan-{program}", *arguments, env=env, **options)
    return done.stdout.strip(), [each["message"] for each in read_log(log, "warning")]


def output(*arguments, **options):
    printed, warnings = launch(*arguments, **options)
    assert not warnings
    return printed


def mock(refuses=None):
    env = {"VK_LAYER_PATH": TEST_PROGRAMS / "vulkan-mock", "VK_INSTANCE_LAYERS": "VK_LAYER_SPVMEND_mock"}
    return env | ({"MOCK_REFUSES": refuses} if refuses else {})


REAL_WAYS = [
    *[(driver, "comp", "module", minor) for driver in VULKAN_DRIVERS for minor in (None, "0", "3")],
    *[(driver, "comp", "chain", before) for driver in VULKAN_DRIVERS for before in (None, "known", "unknown")],
    *[(driver, "vert", "graphics", kind) for driver in VULKAN_DRIVERS for kind in (None, "library")],
    (LAVAPIPE_26, "rgen", "rays", None),
    (LAVAPIPE_26, "rgen", "rays", "deferred"),
    (LAVAPIPE_26, "comp", "object", None),
]


@pytest.mark.parametrize(("driver", "stage", "way", "argument"), REAL_WAYS, ids=str)
def test_each_way_is_mended_once(loader, driver, stage, way, argument):
    arguments = [way, shader(stage), *filter(None, [argument])]
    assert output("ways", *arguments, flags=COUNT, driver=driver) == MENDED_ONCE


@pytest.mark.parametrize(
    ("stage", "arguments"), [("comp", ["module"]), ("comp", ["chain"]), ("vert", ["graphics"])], ids=str
)
def test_the_validation_layer_below_is_silent(stage, arguments):
    """It would print to standard output, of leaked objects too."""
    assert output("ways", *arguments, shader(stage), flags=COUNT, driver=LAVAPIPE_22, env=VALIDATION) == MENDED_ONCE


@pytest.mark.parametrize("way", ["module", "chain", "object"])
def test_a_real_fault_is_fixed_by_default(way):
    """By "module", this is a Vulkan 1.0 program, which cannot ask for the driver's name itself."""
    code = shader(body="w[0] = int(sign(w[0]) == -1); w[1] = bitCount(sign(w[1])); w[2] = findMSB(uint(sign(w[2])));")
    assert output("ways", way, code) == "0 64 63"
    assert output("ways", way, code, flags=[]) == "1 32 31"


def test_a_pipeline_cache_neither_hides_nor_keeps_a_fix(tmp_path):
    arguments = ["ways", "cache", shader(), tmp_path / "cache"]
    env = {"MESA_SHADER_CACHE_DISABLE": "false"}
    assert [output(*arguments, flags=flags, env=env) for flags in (None, COUNT, None)] == [
        UNMENDED,
        MENDED_ONCE,
        UNMENDED,
    ]


def test_a_shader_binary_lasts_as_long_as_the_plan(loader, tmp_path):
    arguments = ["ways", "object", shader(), tmp_path / "binary"]
    assert output(*arguments) == UNMENDED
    assert output(*arguments, flags=NOTHING) == f"reused\n{UNMENDED}"
    assert output(*arguments, flags=COUNT) == f"stale\n{MENDED_ONCE}"
    assert output(*arguments, flags=COUNT) == f"reused\n{MENDED_ONCE}"
    assert output(*arguments, flags=[*COUNT, "--patch", "signed-mod"]) == f"stale\n{MENDED_ONCE}"
    assert output(*arguments) == f"stale\n{UNMENDED}"


def test_an_identifier_lasts_as_long_as_the_plan(loader, tmp_path):
    """The mock's cache holds both the mended and the original pipeline. The second try has an unknown structure."""
    arguments = ["mocked-ways", "identifier", shader(), tmp_path / "identifier"]
    miss = "miss =1000297000"
    output(*arguments, env=mock())
    assert output(*arguments, env=mock(), flags=NOTHING) == "original =0 original =0"
    assert output(*arguments, env=mock(), flags=COUNT) == f"{miss} {miss}"
    assert output(*arguments, env=mock(), flags=COUNT) == f"mended =0 {miss}"
    assert output(*arguments, env=mock()) == f"{miss} {miss}"


def test_uuids_and_the_global_key_follow_the_plan(loader, config_folder):
    def keys(flags):
        return output("mocked-ways", "keys", code, env=mock(), flags=flags).split()

    code = shader()
    bare, mended = keys(None), keys(COUNT)
    assert keys(NOTHING) == bare
    assert keys(COUNT) == mended
    (config_folder / "count.rule").write_text(COUNTING_RULE.replace("1", "2"))
    assert [len(set(each)) for each in zip(bare, mended, keys(COUNT), strict=True)] == [3, 3, 3]


@pytest.mark.parametrize(
    ("way", "expected"),
    [
        ("vendors", "mended mended =0 mended mended =0 mended mended mended =0"),
        ("deferral", "mended mended =0 mended mended =0"),
        ("binaries", "mended mended"),
        ("ignored", "=0 =0 =0 =0"),
    ],
)
def test_ways_that_only_the_mock_has(loader, way, expected):
    assert output("mocked-ways", way, shader(), env=mock(), flags=COUNT) == expected


@pytest.mark.parametrize(
    ("way", "refuses", "expected"),
    [
        ("batch", "modules", "original mended mended+refused original mended original =0"),
        ("batch", "pipelines", "mended+refused mended mended+refused original mended original =0"),
        ("objects", "pipelines", "mended mended+refused mended original =0"),
    ],
)
def test_refused_code_is_retried_while_the_rest_stays_mended(way, refuses, expected):
    sturdy = shader(body="int sturdy = w[1]; w[0] = sturdy ^ w[2];")
    printed, warnings = launch("mocked-ways", way, shader(), sturdy, env=mock(refuses), flags=COUNT)
    assert printed == expected
    assert set(warnings) == {
        "the driver refused code mended by patch count, and took it without; its results may be wrong"
    }


def counting_quirk(folder, more="patch = count"):
    (folder / "count.db").write_text(f"[database]\nformat = 3\n[quirk counting]\n{more}\n")
    return ["--disable", "all", "--enable", "counting"]


def test_the_summary_takes_back_a_module_that_is_refused_in_its_pipelines(config_folder):
    sturdy = shader(body="int sturdy = w[1]; w[0] = sturdy ^ w[2];")
    command = [TEST_PROGRAMS / "vulkan-mocked-ways", "batch", shader(), sturdy]
    summaries = [
        run(SPVMEND, "run", *counting_quirk(config_folder), "--", *command, env=LAVAPIPE_26.env | mock(refuses)).stderr
        for refuses in (None, "pipelines")
    ]
    assert "mended 3 programs" in summaries[0]
    assert "mended 1 program " in summaries[1] and "NOT applied to 2 programs" in summaries[1]


@pytest.mark.parametrize(("way", "refuses"), [("batch", "pipelines"), ("objects", "pipelines")])
def test_an_object_without_its_required_fix_is_not_made(config_folder, way, refuses):
    sturdy = shader(body="int sturdy = w[1]; w[0] = sturdy ^ w[2];")
    flags = [*counting_quirk(config_folder), "--require", "counting"]
    printed, warnings = launch("mocked-ways", way, shader(), sturdy, env=mock(refuses), flags=flags, check=False)
    assert printed.endswith("=-13") and "leaked" not in printed
    assert "quirk counting is required, but the driver refused the mended code; the build fails" in warnings


@pytest.mark.parametrize(("spelt", "version"), [("535.261.03", "535.261.3"), ("", "535.5.3")])
def test_nvidias_minor_version_does_not_wrap(spelt, version, tmp_path):
    env = LAVAPIPE_26.env | mock() | {"MOCK_NVIDIA": spelt}
    run(SPVMEND, "run", "--log", tmp_path / "log", TEST_PROGRAMS / "vulkan-mocked-ways", "ignored", shader(), env=env)
    assert {(each["driver"], each["driver_version"]) for each in read_log(tmp_path / "log", "device")} == {
        ("nvidia", version)
    }


def test_a_failure_that_is_not_ours_is_passed_on_in_silence():
    printed = output("mocked-ways", "batch", shader(), shader(), env=mock("everything"), flags=COUNT)
    assert printed.endswith("original original original =-13")


def test_a_deferred_refusal_names_the_patch():
    printed, warnings = launch("mocked-ways", "deferral", shader(), env=mock("pipelines"), flags=COUNT)
    assert printed.endswith("=-13")
    assert "patch count; to see whether that is the cause" in warnings[0]


@pytest.mark.parametrize(("way", "modules"), [("threads", 8 * 3 + 1), ("reloads", 5 * 3)])
def test_many_instances_and_devices(loader, way, modules, tmp_path):
    log = tmp_path / "log"
    run(
        SPVMEND,
        "run",
        "--log",
        log,
        *COUNT,
        "--",
        TEST_PROGRAMS / "vulkan-lifetimes",
        way,
        shader(),
        env=LAVAPIPE_22.env,
    )
    assert [each["patches"] for each in read_log(log, "program")] == [["count"]] * modules
    assert len(read_log(log, "device")) == 1


def test_no_draw_or_dispatch_passes_through_the_layer(loader):
    def owners(*prefix):
        done = run(*prefix, TEST_PROGRAMS / "vulkan-lifetimes", "owners", code, env=LAVAPIPE_26.env, input=commands)
        return dict(line.split() for line in done.stdout.splitlines())

    def ours(owners):
        return {command for command, library in owners.items() if library == LAYER}

    code = shader()
    commands = " ".join(re.findall(r"\*PFN_(vk\w+)", Path("/usr/include/vulkan/vulkan_core.h").read_text()))
    bare, idle, busy = owners(), owners(SPVMEND, "run", *NOTHING, "--"), owners(SPVMEND, "run", *COUNT, "--")
    assert "vkCmdDispatch" in bare
    assert bare.keys() == idle.keys() == busy.keys()
    assert ours(idle) == set()
    assert ours(busy) == {
        "vkCreateShaderModule",
        "vkDestroyShaderModule",
        "vkCreateComputePipelines",
        "vkCreateGraphicsPipelines",
    }


@pytest.fixture
def moved_installation(tmp_path):
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    return Path(shutil.move(tmp_path / "first", tmp_path / "with a space"))


def test_an_installed_layer_needs_no_variable_of_ours(loader, moved_installation, config_folder):
    (config_folder / "count.db").write_text(
        "[quirk count]\nsummary = Count\napi = vulkan\npatch = count\ndefault = on\nevidence = reported\n"
    )
    env = {"XDG_DATA_DIRS": moved_installation / "share"}
    assert output("ways", "module", shader(), env=env) == MENDED_ONCE
    assert output("ways", "module", shader(), env=env | {"SPVMEND_NO_VULKAN_LAYER": "1"}) == UNMENDED


@pytest.mark.parametrize("is_renamed", [False, True])
def test_two_copies_mend_once(loader, moved_installation, is_renamed, tmp_path):
    """A loader may drop the second layer of one name. Under another name, both are sure to run."""
    manifest = json.loads((moved_installation / MANIFEST).read_text())
    manifest["layer"]["name"] += "_too" * is_renamed
    (moved_installation / MANIFEST).write_text(json.dumps(manifest))
    options = {"flags": COUNT, "env": {"XDG_DATA_DIRS": moved_installation / "share"}}
    arguments = ["ways", "object", shader(), tmp_path / "binary"]
    assert output(*arguments, **options) == MENDED_ONCE
    assert output(*arguments, **options) == f"reused\n{MENDED_ONCE}"
