"""Full disks, closed descriptors, crowded logs and setuid programs never stop or steer the host program."""

import fcntl
import os
import pwd
import resource
import shutil
import subprocess

import pytest
from harness import BUILD, POCL_3, TEST_PROGRAMS, read_log, run
from hosts import OPENCL_SOURCE, SOURCE, VULKAN, host_command, layer_env, run_host
from hosts import visible_quirk as visible_quirk

pytestmark = pytest.mark.usefixtures("visible_quirk")
both_layers = pytest.mark.parametrize("route", [OPENCL_SOURCE, VULKAN], ids=str)


def need_root(reason):
    if os.geteuid():
        (pytest.fail if os.environ.get("SPVMEND_TEST_STRICT") else pytest.skip)(f"only root can {reason}")


def start_host(route, count, env, **options):
    env = os.environ | route.driver.env | layer_env() | {name: str(value) for name, value in env.items()}
    command = [str(word) for word in host_command(route, "create", count)]
    return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, **options)


def finish(host, count):
    assert host.communicate(timeout=600)[0] == f"{count}\n".encode() and host.returncode == 0


@both_layers
@pytest.mark.parametrize(
    "name, cause",
    [
        ("full", "No space left on device"),
        ("missing/log", "No such file or directory"),
        ("folder", "Is a directory"),
        ("pipe-with-no-reader", "No such device or address"),
    ],
)
def test_unwritable_log_costs_one_warning(route, name, cause, tmp_path):
    (tmp_path / "full").symlink_to("/dev/full")
    (tmp_path / "folder").mkdir()
    os.mkfifo(tmp_path / "pipe-with-no-reader")
    done = run_host(route, "create", 5, env={"SPVMEND_LOG": tmp_path / name})
    assert (done.stdout, done.stderr) == ("5\n", f"spvmend: cannot write the log {tmp_path / name}: {cause}\n")


@both_layers
def test_unwritable_dump_folder_costs_one_warning_and_no_fix(route, tmp_path):
    (tmp_path / "file").touch()
    done = run_host(route, "build", 5, env={"SPVMEND_DUMP": tmp_path / "file/dump", "SPVMEND_LOG": tmp_path / "log"})
    assert (done.stdout, done.stderr) == ("5\n", f"spvmend: cannot dump into {tmp_path}/file/dump: Not a directory\n")
    assert any("least" in each["patches"] for each in read_log(tmp_path / "log") if "code" in each)


def test_disk_that_fills_up_leaves_whole_lines_and_no_cut_dumps(tmp_path):
    """A file size limit cuts a write short as a full disk does, and would kill with SIGXFSZ besides."""
    dump, log = tmp_path / "dump", tmp_path / "log"
    size = len(VULKAN.code) + 8
    done = run_host(
        VULKAN,
        "create",
        20,
        env={"SPVMEND_LOG": log, "SPVMEND_DUMP": dump},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
    )
    assert done.stdout == "20\n"
    assert "cannot write the log" in done.stderr and "cannot dump" in done.stderr
    assert read_log(log) and log.read_text().endswith("\n")
    assert {(path.name.split(".", 1)[1], path.stat().st_size) for path in dump.iterdir()} == {("before.spv", size - 8)}


def test_dump_does_not_follow_a_link_or_wait_at_a_pipe(tmp_path):
    env = {"SPVMEND_DUMP": tmp_path / "dump"}
    run_host(VULKAN, "create", 1, env=env)
    linked, piped = (tmp_path / "dump").iterdir()
    (tmp_path / "precious").write_text("kept")
    linked.unlink()
    linked.symlink_to(tmp_path / "precious")
    piped.unlink()
    os.mkfifo(piped)
    run_host(VULKAN, "create", 1, env=env)
    assert (tmp_path / "precious").read_text() == "kept" and piped.is_file()


@both_layers
@pytest.mark.parametrize("state", ["closed", "broken-pipe", "full"])
def test_warning_with_no_stderr_to_go_to_is_only_logged(route, state, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    env = {"SPVMEND_PATCH": "no-such-patch", "SPVMEND_LOG": tmp_path / "log"}
    with open("/dev/full" if state == "full" else writer, "wb") as stderr:
        close = (lambda: os.close(2)) if state == "closed" else None
        finish(start_host(route, 3, env, stderr=stderr, preexec_fn=close), 3)
    assert "no-such-patch" in read_log(tmp_path / "log", "warning")[0]["message"]


def test_log_stays_whole_with_many_processes_writing(config_folder, tmp_path):
    """The quirks' names make each line longer than a page."""
    names = [f"quirk-with-a-name-that-is-long-{number}" for number in range(150)]
    (config_folder / "many.db").write_text("".join(f"[quirk {name}]\npatch = least\n" for name in names))
    hosts = [start_host(VULKAN, 20, {"SPVMEND_LOG": tmp_path / "log"}) for _ in range(16)]
    for host in hosts:
        finish(host, 20)
    programs = read_log(tmp_path / "log", "program")
    assert sorted(each["pid"] for each in programs) == sorted([host.pid for host in hosts] * 20)
    assert all(set(names) <= set(each["quirks"]) for each in programs)


def test_stopped_holder_of_the_log_delays_the_program_only_once(tmp_path):
    """A wait for each event would take over an hour."""
    with (tmp_path / "log").open("w") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        run_host(VULKAN, "create", 2000, env={"SPVMEND_LOG": tmp_path / "log"})
    assert len(read_log(tmp_path / "log", "program")) == 2000


@both_layers
def test_broken_drop_ins_cost_no_other_quirk(route, config_folder, tmp_path):
    (config_folder / "a.db").write_text("[quirk a]\nptach = least\n[quirk b]\npatch = no-such-patch\n")
    (config_folder / "dangling.db").symlink_to("nowhere")
    (config_folder / "folder.db").mkdir()
    os.mkfifo(config_folder / "pipe.db")
    done = run_host(route, "build", 1, env={"SPVMEND_LOG": tmp_path / "log"})
    places = [line.split(": ")[1].removeprefix(f"{config_folder}/") for line in done.stderr.splitlines()]
    assert places == ["a.db:2", "a.db:4", "dangling.db:1", "folder.db:1"]
    assert any("visible" in each["quirks"] for each in read_log(tmp_path / "log") if "code" in each)


@pytest.mark.parametrize("through", ["HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "SPVMEND_DB"])
def test_setuid_program_ignores_our_variables_and_the_users_files(through, config_folder, tmp_path):
    need_root("make a setuid program for another user")
    below = {"HOME": ".config/spvmend", "XDG_CONFIG_HOME": "spvmend", "XDG_DATA_HOME": "spvmend/updates/current"}
    folder = tmp_path / "user" / below.get(through, "")
    folder.parent.mkdir(parents=True, exist_ok=True)
    config_folder.rename(folder)
    (folder / "quirks.db").write_text("[database]\nserial = 4000000000\n[quirk update]\npatch = least\n")
    written = tmp_path / "written"
    env = POCL_3.env | {through: tmp_path / "user", "SPVMEND_LOG": written / "log", "SPVMEND_DUMP": written}

    # Other users cannot reach this folder: the child enters it before it gives up root.
    tmp_path.chmod(0o700)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin").chmod(0o711)
    program = tmp_path / "bin/program"
    shutil.copy(TEST_PROGRAMS / "safety-setuid", program)
    run("cmake", "--install", BUILD, "--prefix", tmp_path / "prefix")
    command = ["./program", *tmp_path.glob("prefix/**/libspvmend-opencl-layer.so"), SOURCE]
    written.mkdir()
    try:
        program.chmod(0o4755)
        done = run(*command, env=env | {"SPVMEND_PATCH": "x"}, cwd=program.parent, user=pwd.getpwnam("nobody").pw_uid)
    finally:
        program.chmod(0o755)
    assert done.stdout == f"1\n{SOURCE}" and "spvmend" not in done.stderr and not list(written.iterdir())

    ordinary = run(*command, env=env, cwd=program.parent)
    assert ordinary.stdout.startswith("0\n") and "min(" in ordinary.stdout and list(written.iterdir())
