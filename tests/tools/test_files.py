import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore.blobs import Blobs
from simcore.shell.fs import (
    Errno,
    Extents,
    Files,
    FileSystem,
    FsError,
    State,
    add_user,
    standard_tree,
)


def as_student(fs, host="login1"):
    return Files(fs, "student", host, "/home/student")


def restored(fs, blobs):
    saved = msgspec.msgpack.encode(fs.freeze())
    return FileSystem(msgspec.msgpack.decode(saved, type=State), blobs)


def errno_of(action, *args, **kwargs):
    with pytest.raises(FsError) as caught:
        action(*args, **kwargs)
    return caught.value.errno


@pytest.fixture
def files():
    return as_student(standard_tree(Blobs(), "student", 0, home_bytes=10_000))


def test_an_open_file_outlives_its_name_and_is_freed_when_closed(files):
    fs, handle = files.fs, files.open("log", "r+")
    files.rename("log", "moved")
    fs.write(handle, b"one")
    assert files.read("moved") == b"one"
    files.unlink("moved")
    handle.position = 0
    assert fs.read(handle) == b"one"
    fs.close(handle)
    assert (fs.quotas["/home/student"].bytes, fs.quotas["/home/student"].files) == (0, 0)


def test_a_write_past_the_quota_fails_and_keeps_the_old_content(files):
    files.write("a", b"old")
    assert errno_of(files.write, "a", Extents([b"new", 10_000])) is Errno.EDQUOT
    assert files.read("a") == b"old"
    files.write("/scratch/student/a", Extents([b"new", 10_000]))


def test_each_host_has_its_own_tmp(files):
    files.write("/tmp/x", b"here")
    assert as_student(files.fs, "node1").listdir("/tmp") == []
    assert as_student(files.fs).read("/tmp/x") == b"here"


def test_a_look_into_tmp_does_not_renumber_later_files():
    looked, untouched = (as_student(standard_tree(Blobs(), "student", 0)) for _ in range(2))
    looked.listdir("/tmp")
    assert looked.write("a", b"").number == untouched.write("a", b"").number


def test_a_binary_can_be_copied_but_not_forged(files):
    files.install("app", "analyse 2.1")
    assert files.copy("app", "twin").program == "analyse 2.1"
    assert files.write("forged", files.read("app")).program == ""
    files.append("twin", b"!")
    assert files.stat("twin").program == ""


def test_other_users_and_the_system_are_out_of_reach(files):
    add_user(files.fs, "other")
    assert errno_of(files.write, "/home/other/x", b"") is Errno.EACCES
    assert errno_of(files.unlink, "/etc/passwd") is Errno.EACCES
    assert errno_of(files.chmod, "/etc/passwd", 0o666) is Errno.EPERM


def test_a_loop_of_links_is_an_error(files):
    files.symlink("loop", "loop")
    assert errno_of(files.read, "loop") is Errno.ELOOP


def test_a_snapshot_stays_small_after_thousands_of_files():
    blobs = Blobs()
    files = as_student(standard_tree(blobs, "student", 0))
    for job in range(5000):
        files.write(f"slurm-{job}.out", b"done\n" * 200)
    assert len(msgspec.msgpack.encode(files.fs.freeze())) < 4000
    assert as_student(restored(files.fs, blobs)).read("slurm-77.out") == b"done\n" * 200


@given(st.lists(st.tuples(st.integers(0, 3000), st.integers(1, 900), st.booleans()), max_size=12))
def test_writes_at_any_position_survive_snapshots(writes):
    blobs, expected = Blobs(), bytearray()
    fs = standard_tree(blobs, "student", 0)
    handle = as_student(fs).open("f", "w")
    for value, (position, size, saves) in enumerate(writes, 1):
        handle.position = position
        fs.write(handle, bytes([value]) * size)
        expected = expected.ljust(position, b"\0")
        expected[position : position + size] = bytes([value]) * size
        fs = restored(fs, blobs) if saves else fs
    assert as_student(fs).read("f") == expected
    assert fs.quotas["/home/student"].bytes == len(expected)
