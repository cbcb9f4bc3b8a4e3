"""`spvmend update`, on a copy of the build whose packaged data the tests choose."""

import fcntl
import io
import re
import shutil
import signal
import subprocess
import tarfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random

import pytest
from harness import BUILD, LAVAPIPE_22, POCL_3, ROOT, need, run
from shipping import UNPACK_HALF, as_plain_user, private_root, public_folder

RULE = "summary = Subtract by adding\nmatch = ISub(a: int, b)\nreplace = IAdd(a, SNegate(b))\n"
HALF_RULE = (ROOT / "patches/split-unpack-half.rule").read_text()


def entry(name, driver="lavapipe", patch="subtract", more=""):
    return f"[quirk {name}]\nsummary = About {name}\ndriver = {driver}\npatch = {patch}\n{more}\n"


def files_of(serial, *entries, **rules):
    database = f"[database]\nformat = 1\nserial = {serial}\n" + "".join(entries)
    rules = {"subtract": RULE} | rules
    return {"quirks.db": database} | {f"patches/{name}.rule": text for name, text in rules.items() if text}


def write_folder(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def read_folder(folder):
    paths = [*folder.glob("*.db"), *folder.glob("patches/*"), *folder.glob("probes/*")]
    return {str(path.relative_to(folder)): path.read_text() for path in paths}


def write_tarball(path, files, *extra, top="data/", mode="w"):
    with tarfile.open(path, mode) as archive:
        for name, content in [*((top + name, text) for name, text in files.items()), *extra]:
            info = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                (info.type, info.linkname), content = content, ""
            info.size, info.mode = len(content.encode()), 0o4700
            archive.addfile(info, io.BytesIO(content.encode()))
    return path


@dataclass
class Site:
    prefix: Path
    scratch: Path

    @property
    def command(self):
        return self.prefix / "bin/spvmend"

    @property
    def store(self):
        return Path.home() / ".local/share/spvmend/updates"

    def package(self, files):
        write_folder(self.prefix / "share/spvmend", files)

    def bundle(self, files):
        return write_folder(self.scratch / f"bundle {len(list(self.scratch.iterdir()))}", files)

    def update(self, *arguments, **options):
        arguments = [self.bundle(each) if isinstance(each, dict) else each for each in arguments]
        return run(self.command, "update", *arguments, **options)

    def refusal(self, *arguments):
        """The message of an update that must fail, and leave the stored bundles as they were."""
        before = self.installed(), sorted(self.store.glob("bundle-*"))
        done = self.update(*arguments, check=False)
        assert done.returncode == 1, done.stderr
        assert (self.installed(), sorted(self.store.glob("bundle-*"))) == before
        return done.stderr

    def installed(self, link="current"):
        return read_folder(self.store / link)

    def is_mended(self, *start, **options):
        runner = self.prefix / "lib/spvmend/spvmend-vulkan"
        code = UNPACK_HALF.save(self.scratch)
        return UNPACK_HALF.is_mended(*start, self.command, "run", "--", runner, "run", code, **options)


@pytest.fixture(scope="module")
def programs():
    with public_folder() as folder:
        for part in ("bin", "lib", "share/vulkan"):
            shutil.copytree(BUILD / part, folder / "prefix" / part)
        run("chmod", "-R", "a+rX", folder)
        yield folder / "prefix"


@pytest.fixture
def site(programs):
    with public_folder() as scratch:
        site = Site(programs, scratch)
        site.package(files_of(10))
        yield site


def mending(serial):
    return files_of(serial, entry("halves", patch="halves"), halves=HALF_RULE)


def test_an_update_mends_a_fault_and_rollback_brings_it_back(site):
    def contents():
        return {path: path.read_bytes() for path in site.prefix.rglob("*") if path.is_file()}

    before = contents()
    assert not site.is_mended()
    done = site.update(write_tarball(site.scratch / "new.tar.gz", mending(11), mode="w:gz"), env=LAVAPIPE_22.env)
    assert re.search(r"llvmpipe.*\n  added +halves \(reported\): About halves\n", done.stdout)
    assert "In use: your update, serial 11 (was the packaged data, serial 10)" in done.stdout
    assert site.is_mended()
    assert contents() == before

    done = site.update("--rollback", env=LAVAPIPE_22.env)
    assert re.search(r"removed +halves", done.stdout)
    assert "In use: the packaged data, serial 10" in done.stdout
    assert not site.is_mended()


def test_newer_packaged_data_wins(site):
    site.update(mending(11))
    site.package(files_of(12))
    assert not site.is_mended()
    assert "older than the packaged data, serial 12" in site.refusal(mending(11))
    assert "installed but not used" in site.update("--force", mending(11)).stderr
    assert not site.is_mended()


def test_the_changes_are_those_of_each_device(site, config_folder):
    same = [entry("same"), entry("edited", patch="other")]
    site.update(files_of(11, *same, entry("gone", patch="old"), entry("resting"), other=RULE, old=RULE))
    (config_folder / "mine.db").write_text(entry("mine", driver="radv", patch="old"))
    added = [entry("amd", driver="radv"), entry("julia", more="program = julia*")]
    newer = files_of(12, *same, *added, entry("resting", more="default = off"), other=RULE + "# edited\n")
    lines = site.update(newer, env=LAVAPIPE_22.env | POCL_3.env).stdout.splitlines()

    pocl, lavapipe = (next(i for i, line in enumerate(lines) if name in line) for name in ("pocl", "lavapipe"))
    assert lines[pocl + 1] == "  no change"
    assert [line.split(":")[0] for line in lines[lavapipe + 1 : lavapipe + 5]] == [
        "  changed  edited (reported)",
        "  added    julia (reported, only for julia*)",
        "  changed  resting (reported, off by default)",
        "  removed  gone (reported)",
    ]
    assert lines[-3] == "These entries no longer work:"
    assert "mine.db:4: unknown patch 'old'" in lines[-2]
    assert len(lines) == 10


def test_rollback_steps_back_to_the_packaged_data(site):
    assert "nothing to roll back" in site.refusal("--rollback")
    assert not site.store.exists()
    for serial in (11, 12, 13):
        site.update(files_of(serial))
    assert len(list(site.store.glob("bundle-*"))) == 2
    assert "In use: your update, serial 12" in site.update("--rollback").stdout
    assert site.installed() == files_of(12)
    assert "In use: the packaged data" in site.update("--rollback").stdout
    assert "nothing to roll back" in site.refusal("--rollback")


def test_serials(site):
    site.update(files_of(11))
    site.update(files_of(13))
    assert "serial 12, which is older than your update, serial 13" in site.refusal(files_of(12))
    assert "the same serial" in site.refusal(mending(13))
    assert "Nothing to do" in site.update(files_of(13)).stdout
    assert site.installed("current/previous") == files_of(11)
    site.update("--force", mending(12))
    assert site.is_mended()
    site.update("--rollback")
    assert site.installed() == files_of(13)


@pytest.mark.parametrize(
    "files, message",
    [
        (files_of(12, subtract="match = Nonsense(a)\n"), r"/bundle \d+/patches/subtract.rule:1: "),
        (files_of(12, entry("a", more="colour = red")), r"/bundle \d+/quirks.db:8: unknown key 'colour'"),
        (files_of(12, entry("a", patch="missing")), "unknown patch 'missing'"),
        (files_of(12, entry("a", patch="mine")), "unknown patch 'mine'"),
        (files_of(12, entry("a", more="probe = missing")), "unknown probe 'missing'"),
        (files_of(12) | {"probes/p.spvasm": "nonsense"}, "probes/p.spvasm:"),
        (files_of(12) | {"more.db": ""}, "'more.db' would never be read"),
        (files_of(12) | {"patches/a\x1b b.rule": RULE}, r"'patches/a\? b.rule' cannot be a file's name"),
        (files_of(12) | {"patches/big.cl": " " * (4 << 20) + "\n"}, "larger than the limit of 4 MiB"),
        (files_of(12) | {"patches/a.rule/b": ""}, "is not a plain file"),
        ({"quirks.db": "[database]\nformat = 1\n"}, "has no serial"),
        ({"patches/subtract.rule": RULE}, "has no quirks.db"),
    ],
    ids=lambda value: "" if isinstance(value, dict) else value,
)
def test_a_bundle_with_any_error_is_refused(site, config_folder, files, message):
    (config_folder / "mine.rule").write_text(RULE)
    site.update(files_of(11))
    assert re.search(message, site.refusal("--force", files))


def test_a_newer_format_is_the_only_error_shown(site):
    files = {"quirks.db": "[database]\nserial = 12\nformat = 4\n[future]\n", "patches/new.rule": "new syntax"}
    first, _ = site.refusal(files).splitlines()
    assert first.endswith("db:3: format 4 is newer than this spvmend, which reads up to format 3; upgrade spvmend")


@pytest.mark.parametrize("mode, top", [("w", ""), ("w:gz", "./"), ("w:xz", "a b/é/"), ("w:bz2", "./data//")])
def test_tarballs_as_people_make_them(site, mode, top):
    files = files_of(11, entry("a"))
    files["quirks.db"] = "\ufeff" + files["quirks.db"]
    clutter = {"README": "", "patches/pass.c": "", "patches/._subtract.rule": "\0", "old/quirks.db": "nonsense"}
    site.update(write_tarball(site.scratch / "data", files | clutter, top=top, mode=mode), umask=0o022)
    assert site.installed() == files
    assert (site.store / "current/quirks.db").stat().st_mode & 0o7777 == 0o644


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("../../outside.rule", RULE, "has '..'"),
        ("data/patches/../../../outside.rule", RULE, "has '..'"),
        ("{scratch}/outside.rule", RULE, "absolute path"),
        ("data/probes", (tarfile.SYMTYPE, "../../.."), "is a link"),
        ("data/patches/hard.rule", (tarfile.LNKTYPE, "data/patches/subtract.rule"), "is a link"),
        ("data/patches/pipe.rule", (tarfile.FIFOTYPE, ""), "not a plain file"),
        ("data/patches/subtract.rule", RULE, "is there twice"),
        ("other/patches/outside.rule", RULE, "outside the folder that holds quirks.db"),
        ("data/" + "deep/" * 1000 + "a.rule", RULE, "too long"),
    ],
    ids=range(9),
)
def test_no_entry_lands_outside_its_folder(site, name, content, message):
    tarball = write_tarball(site.scratch / "bad.tar", files_of(11), (name.format(scratch=site.scratch), content))
    assert message in site.refusal(tarball)
    assert list(site.scratch.iterdir()) == [tarball]
    assert not site.store.exists()


def test_limits(site):
    many = [(f"data/{number}", "") for number in range(10000)]
    assert "limit of 10000 entries" in site.refusal(write_tarball(site.scratch / "many.tar", files_of(11), *many))
    huge = tarfile.TarInfo("data/README")
    huge.size = 1 << 40
    (site.scratch / "huge.tar").write_bytes(huge.tobuf(tarfile.GNU_FORMAT) + bytes(1024))
    assert "limit of 64 MiB" in site.refusal(site.scratch / "huge.tar")


@pytest.mark.parametrize("mode", ["w:gz", "w:xz", "w:bz2"])
def test_a_flipped_bit_never_installs_other_data(site, mode):
    random = Random(mode)
    # Noise in a comment, where no parser can notice a change.
    files = files_of(11, "".join(f"# {random.randbytes(30).hex()}\n" for _ in range(40)))
    whole = write_tarball(site.scratch / "whole", files, mode=mode).read_bytes()
    for bit in random.sample(range(len(whole) * 8), 40):
        flipped = bytearray(whole)
        flipped[bit // 8] ^= 1 << bit % 8
        (site.scratch / "flipped").write_bytes(flipped)
        done = site.update("--force", site.scratch / "flipped", check=False)
        assert done.returncode == 1 or site.installed() == files, bit


def test_what_is_no_whole_tarball_is_refused(site):
    path = site.scratch / "cut"
    plain = write_tarball(path, files_of(11)).read_bytes()
    packed = write_tarball(path, files_of(11), mode="w:xz").read_bytes()
    for content in (b"", b"<html>Not found</html>", plain[:530], plain[:1024], plain[:1200], packed[:-40]):
        path.write_bytes(content)
        assert re.search("cut (is cut short|cannot be read as a tarball)", site.refusal(path))
    assert "No such file" in site.refusal(site.scratch / "missing")
    assert "a drop-in goes in" in site.refusal(site.bundle(files_of(11)) / "quirks.db")


@pytest.mark.parametrize("arguments", [[], ["a", "b"], ["--rollback", "a"], ["--rollback", "--force"]], ids=str)
def test_bad_usage(site, arguments):
    assert site.update(*arguments, check=False).returncode == 2


def test_updates_wait_for_each_other(site):
    site.update(files_of(11))
    with open(site.store / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        commands = [[site.command, "update", site.bundle(files_of(serial))] for serial in range(12, 18)]
        updates = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for command in commands]
        assert all("waiting for another update" in update.stderr.readline() for update in updates)
        assert site.installed() == files_of(11)
    for update in updates:
        message = update.communicate()[1]
        assert update.returncode == 0 or "is older than" in message
    assert site.installed() == files_of(17)
    assert site.installed("current/previous") in [files_of(serial) for serial in range(11, 17)]


# Between two of these, the files are the same wherever a kill comes.
CHANGING_CALLS = "/^(open|creat|write|pwrite|fsync|mkdir|rmdir|f?chmod|f?truncate|(sym|un)?link|rename|exit)"


def history(site):
    """The bundles that rollbacks would lead through."""
    links = ("current" + "/previous" * depth for depth in range(4))
    return [site.installed(link) for link in links if (site.store / link).is_symlink()]


def interrupt_each_call(site, arguments, fault, calls=CHANGING_CALLS):
    """Runs the update once for each of `calls` from the lock on, with `fault` there. Yields after each."""
    saved, trace = site.scratch / "saved", site.scratch / "trace"
    site.store.mkdir(parents=True, exist_ok=True)
    shutil.copytree(site.store, saved, symlinks=True)
    strace, update = [need("/usr/bin/strace"), "-qq", "-o", trace], [site.command, "update", *arguments]
    run(*strace, f"--trace={calls},flock", *update)

    seen = Counter()
    for call, rest in re.findall(r"^(\w+)\((.*)", trace.read_text(), re.MULTILINE):
        seen[call] += 1
        if seen["flock"] and "O_RDONLY" not in rest:
            shutil.rmtree(site.store)
            shutil.copytree(saved, site.store, symlinks=True)
            yield run(*strace, f"--inject={call}:{fault}:when={seen[call]}", *update, check=False)


@pytest.mark.parametrize("earlier, is_rollback", [(0, False), (2, False), (1, True), (2, True)])
def test_a_kill_at_any_system_call_leaves_the_old_or_the_new(site, earlier, is_rollback):
    for serial in range(11, 11 + earlier):
        site.update(files_of(serial, entry("a")))
    old, bundle = history(site), files_of(20, entry("b"))
    news = [old[1:]] if is_rollback else [[bundle, *old], [bundle, *old[:1]]]
    arguments, later = ["--rollback" if is_rollback else site.bundle(bundle)], site.bundle(files_of(21))

    outcomes = set()
    for done in interrupt_each_call(site, arguments, "signal=KILL"):
        assert history(site) in [old, *news]
        outcomes.add((done.returncode, history(site) == old))
        site.update(later)
        assert site.installed() == files_of(21)
        assert len(list(site.store.iterdir())) == len(history(site)) + 2, "the next update leaves nothing stale"
    assert outcomes >= {(-signal.SIGKILL, True), (-signal.SIGKILL, False)}


def test_a_full_disk_leaves_the_old_or_the_new(site):
    site.update(files_of(11))
    failures = 0
    for done in interrupt_each_call(
        site, [site.bundle(files_of(12))], "error=ENOSPC", "/^(write|fsync|mkdir|symlink|rename)"
    ):
        assert site.installed() == files_of(12) or (site.installed() == files_of(11) and done.returncode == 1)
        assert len(list(site.store.glob("bundle-*"))) == len(history(site))
        failures += "No space left on device" in done.stderr
    assert failures >= 10


def test_a_system_update_serves_every_user(site):
    with private_root(site.scratch / "root") as root:
        root.run("rm", "-rf", "/var/lib/spvmend")
        user = [*root.enter, *as_plain_user(site.scratch)]
        bundle = site.bundle(mending(12))
        assert "needs root" in run(*user, site.command, "update", "--system", bundle, check=False).stderr

        site.update(files_of(99))
        root.run(site.command, "update", "--system", bundle, umask=0o077)
        assert site.is_mended(*user)
        older = run(*user, site.command, "update", site.bundle(files_of(11)), check=False)
        assert "older than the system's update" in older.stderr
        run(*user, site.command, "update", site.bundle(files_of(13)))
        assert not site.is_mended(*user)
        assert "In use: the system's update" in run(*user, site.command, "update", "--rollback").stdout

        root.run(site.command, "update", "--system", "--rollback")
        assert not site.is_mended(*user)


def test_a_checkout_is_a_bundle(site):
    site.update(ROOT)
    assert site.is_mended()
    assert "Nothing to do" in site.update(BUILD / "share/spvmend").stdout
