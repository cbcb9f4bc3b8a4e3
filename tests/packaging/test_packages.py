"""Each way to install spvmend, built once, then used from outside the checkout by a user who is not root."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import IS_LONG, PREFIXES, ROOT, need, not_quick, read_log, run
from shipping import UNPACK_HALF, VECTOR_SIN, as_plain_user, need_root, private_root, public_folder

# Four builds from nothing take too long for tests/run, so .ci/run names this file.
pytestmark = pytest.mark.long
BUILD_TIME_LIMIT = 3600
UNOPTIMISED = {
    "git": ("-DCMAKE_BUILD_TYPE=None",),
    "tarball": ("-DCMAKE_BUILD_TYPE=None",),
    "deb": (),
    "rpm": ("--define", "optflags -O0"),
}
ENTRY_POINTS = {
    "capture": r"cl[A-Z]\w+",
    "opencl-layer": "clGetLayerInfo|clInitLayer|clInitLayerWithProperties|clDeinitLayer",
    "vulkan-layer": "vkNegotiateLoaderLayerInterfaceVersion",
    "preload": r"(PO)?cl[A-Z]\w+|spvmend_redirect_opencl",
    "level-zero": r"ze[A-Z]\w+|spvmend_redirect_level_zero",
    "audit": r"la_\w+",
}
C_LIBRARY = r"lib[cm]\.so\.6|libgcc_s\.so\.1|ld-linux.*"
each_fault = pytest.mark.parametrize("fault", [VECTOR_SIN, UNPACK_HALF], ids=["opencl", "vulkan"])


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def libraries_needed(path):
    return re.findall(r"NEEDED +(\S+)", run("objdump", "--private-headers", path).stdout)


@pytest.fixture(scope="module")
def public():
    not_quick()
    with public_folder() as folder:
        yield folder


@pytest.fixture
def scratch():
    with public_folder() as folder:
        yield folder


@pytest.fixture(scope="module")
def repository(public):
    """A repository of the files as they are now, committed or not."""
    folder = public / "repository"
    for name in run("git", "-C", ROOT, "ls-files", "-z", "-co", "--exclude-standard").stdout.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@spvmend.invalid"]
    for command in (["init"], ["add", "."], ["commit", "--message=Snapshot"]):
        run(*git, *command, env={"GIT_CONFIG_GLOBAL": os.devnull})
    return folder


def build_package(repository, kind, *options):
    output = repository.parent / kind
    # With no network, a build that downloads anything fails.
    offline = ["unshare", "--net"] if os.geteuid() == 0 else []
    options += () if IS_LONG else UNOPTIMISED[kind]
    env = {} if IS_LONG else {"DEB_BUILD_OPTIONS": "noopt", "CMAKE_BUILD_TYPE": "None"}
    run(*offline, repository / "packaging/build", kind, output, *options, env=env, timeout=BUILD_TIME_LIMIT)
    return output


@pytest.fixture(scope="module")
def from_git(public, repository):
    """The prefix, with the clone and the build tree gone. The data bundle is beside it."""
    clone, build, prefix, stage = (public / name for name in ("clone", "build", "prefix", "stage"))
    run("git", "clone", repository.as_uri(), clone)
    run("cmake", "-S", clone, "-B", build, f"-DCMAKE_INSTALL_PREFIX={prefix}", *(() if IS_LONG else UNOPTIMISED["git"]))
    run("cmake", "--build", build, "--parallel", os.cpu_count(), "--target", "all", "bundle", timeout=BUILD_TIME_LIMIT)
    run("cmake", "--install", build, umask=0o022)
    run("cmake", "--install", build, env={"DESTDIR": stage})
    shutil.move(build / "spvmend-data.tar.xz", public)
    shutil.rmtree(clone)
    shutil.rmtree(build)
    return prefix


@pytest.fixture(scope="module")
def from_tarball(public, repository):
    (tarball,) = build_package(repository, "tarball").iterdir()
    run("tar", "--extract", "--file", tarball, "--directory", public, umask=0o022)
    return (public / tarball.name.removesuffix(".tar.xz")).rename(public / "moved to a path with spaces")


@pytest.fixture(scope="module")
def debs(repository):
    need("/usr/bin/dh")
    return build_package(repository, "deb")


@pytest.fixture(scope="module")
def rpms(repository):
    need("/usr/bin/rpmbuild")
    # rpm knows nothing of the Debian packages that meet the build's needs.
    return build_package(repository, "rpm", "--nodeps")


@pytest.fixture(scope="module")
def from_debs(public, debs):
    for package in debs.glob("spvmend*.deb"):
        if "dbgsym" not in package.name:
            run("dpkg-deb", "--extract", package, public / "unpacked")
    return public / "unpacked/usr"


@each_fault
@pytest.mark.parametrize("install", ["from_git", "from_tarball"])
def test_an_install_mends(request, scratch, install, fault):
    prefix = request.getfixturevalue(install)
    user, command = as_plain_user(scratch), prefix / "bin/spvmend"
    program = [next(prefix.rglob(f"spvmend-{fault.driver.api}")), "run", fault.save(scratch)]
    assert not fault.is_mended(*user, *program)
    assert fault.is_mended(*user, command, "run", "--", *program)
    assert fault.is_mended(*user, "sh", "-ec", 'eval "$("$0" env)"; exec "$@"', command, *program)
    if fault is VECTOR_SIN:
        assert fault.is_mended(*user, command, "run", "--preload", "--", "env", "-u", "OPENCL_LAYERS", *program)


def test_an_install_stays_in_its_prefix(public, from_git):
    assert files_in(public / "stage") == {str(from_git / name)[1:] for name in files_in(from_git)}


@pytest.mark.parametrize("install", ["from_git", "from_tarball", "from_debs"])
def test_layers_need_only_libc_and_export_only_entry_points(request, install):
    layers = {path.stem.removeprefix("libspvmend-"): path for path in request.getfixturevalue(install).rglob("*.so")}
    assert layers.keys() == ENTRY_POINTS.keys()
    for name, path in layers.items():
        assert libraries_needed(path) == ["libc.so.6"], name
        symbols = [line.split()[1:] for line in run("nm", "--dynamic", "--defined-only", path).stdout.splitlines()]
        # An absolute symbol names a version.
        exports = {symbol.split("@")[0] for kind, symbol in symbols if kind != "A"}
        assert exports and all(re.fullmatch(ENTRY_POINTS[name], symbol) for symbol in exports), (name, exports)


def test_the_tarballs_command_needs_only_libc(from_tarball):
    needed = libraries_needed(from_tarball / "bin/spvmend")
    assert needed and all(re.fullmatch(C_LIBRARY, name) for name in needed), needed


def test_the_tarball_runs_on_the_glibc_of_rhel_9(from_tarball):
    if os.confstr("CS_GNU_LIBC_VERSION") != "glibc 2.36":
        pytest.skip("the promise is for a build on Debian 12")
    programs = [from_tarball / "bin/spvmend", *from_tarball.glob("lib/spvmend/*")]
    versions = re.findall(r"GLIBC_2\.(\d+)", run("objdump", "--private-headers", *programs).stdout)
    assert max(map(int, versions)) <= 34


@pytest.mark.parametrize("packer", ["xz", "gzip", "bzip2", "zstd"])
def test_the_bundle_is_the_installed_data(public, from_git, from_tarball, tmp_path, packer):
    plain = run("xz", "--decompress", "--stdout", public / "spvmend-data.tar.xz", text=False).stdout
    (tmp_path / "bundle").write_bytes(run(need(f"/usr/bin/{packer}"), input=plain, text=False).stdout)
    done = run(from_tarball / "bin/spvmend", "update", tmp_path / "bundle", env={"PATH": "/nowhere"})
    assert "Nothing to do: the packaged data is the same" in done.stdout


def test_lintian_finds_no_error(debs):
    (changes,) = debs.glob("*.changes")
    assert ".dsc" in changes.read_text()
    run(need("/usr/bin/lintian"), "--fail-on=error", changes)


def test_the_data_is_a_package_of_its_own(from_git, from_debs, debs, rpms):
    expected = {f"/usr/share/spvmend/{name}" for name in files_in(from_git / "share/spvmend")}
    assert "/usr/share/spvmend/quirks.db" in expected
    for listing, data, programs in [
        (["dpkg-deb", "--contents"], debs.glob("spvmend-data_*_all.deb"), debs.glob("spvmend_*.deb")),
        (["rpm", "-qlp"], rpms.glob("spvmend-data-*.noarch.rpm"), rpms.glob(f"spvmend-*.{os.uname().machine}.rpm")),
    ]:
        assert set(re.findall(r"/usr/share/spvmend/\S+\.\w+", run(*listing, *data).stdout)) == expected
        assert "/usr/share/spvmend/" not in run(*listing, *programs).stdout


def test_the_debs_lack_nothing_that_an_install_has(from_git, from_debs):
    def names(prefix):
        return {Path(name).name.removesuffix(".gz") for name in files_in(prefix)}

    assert names(from_git) <= names(from_debs)


@pytest.mark.parametrize("kind", ["debs", "rpms"])
def test_packages_mend_with_no_variable_and_leave_nothing(request, public, from_git, scratch, kind):
    need_root()
    folder, names = request.getfixturevalue(kind), ["spvmend", "spvmend-data"]
    if kind == "debs":
        install, remove = (
            ["dpkg", "--install", *folder.glob("spvmend_*.deb"), *folder.glob("*_all.deb")],
            ["dpkg", "-r"],
        )
    else:
        rpm = ["rpm", "--dbpath", scratch / "rpm", "--nodeps"]
        packages = [path for path in folder.iterdir() if not path.name.endswith(".src.rpm")]
        install, remove = [*rpm, "--install", "--force-debian", *packages], [*rpm, "--erase", "--force-debian"]

    # Debian 12's own OpenCL loader is too old to read /etc/OpenCL/layers.
    (scratch / "loader").mkdir(mode=0o755)
    shutil.copy(need(PREFIXES / "tools/lib/libOpenCL.so.1"), scratch / "loader")
    newer_loader = {"LD_LIBRARY_PATH": scratch / "loader"}
    vulkan, opencl = (
        [next(from_git.rglob(f"spvmend-{fault.driver.api}")), "run", fault.save(scratch)]
        for fault in (UNPACK_HALF, VECTOR_SIN)
    )

    with private_root(scratch / "root") as root:
        user, log = [*root.enter, *as_plain_user(scratch)], scratch / "home/log"
        assert not UNPACK_HALF.is_mended(*user, *vulkan)
        root.run(*install)
        assert UNPACK_HALF.is_mended(*user, *vulkan)
        assert VECTOR_SIN.is_mended(*user, *opencl, env=newer_loader)
        layer = root.run("cat", "/etc/OpenCL/layers/spvmend.lay").stdout.strip()
        assert VECTOR_SIN.is_mended(*user, *opencl, env={"OPENCL_LAYERS": layer})

        # A user may also ask for the packaged layers, or have an installation of their own.
        for command in ("/usr/bin/spvmend", from_git / "bin/spvmend"):
            assert UNPACK_HALF.is_mended(*user, command, "run", "--log", log, "--", *vulkan)
            assert VECTOR_SIN.is_mended(*user, command, "run", "--log", log, "--", *opencl, env=newer_loader)
        assert not read_log(log, "warning")

        root.run("/usr/bin/spvmend", "update", "--system", "--force", public / "spvmend-data.tar.xz")
        assert (root.changes / "var/lib/spvmend/current/quirks.db").exists()
        root.run(*remove, *names)
        assert not UNPACK_HALF.is_mended(*user, *vulkan)
        assert not VECTOR_SIN.is_mended(*user, *opencl, env=newer_loader)

        left = [str(path.relative_to(root.changes)) for path in root.changes.rglob("*")]
        assert [name for name in left if "spvmend" in name or name == "etc/OpenCL/layers"] == []
        # rpm does not know that Debian's packages share a folder, and removes it if it is empty.
        touched = [name for name in files_in(root.changes) if not Path("/", name).is_dir()]
        assert [name for name in touched if name.startswith(("usr/", "etc/"))] == []
        assert "spvmend" not in root.run("dpkg", "--list").stdout
