"""The rsync server, given whatever a faulty client might send. The lab is real, but at hand."""

import asyncio
import stat
import zlib

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from classroom.gateway.files import LabFiles
from classroom.gateway.rsync import receiving
from classroom.gateway.rsync.mirror import Mirror
from classroom.gateway.rsync.server import converse
from classroom.gateway.rsync.wire import END, Item, Packer, Wire, checksum, ints, item
from simcore.cli.shell import free_cluster
from simcore.lab.files import walk
from simcore.lab.replying import reply
from simcore.lab.setup import create_lab
from simcore.remote.rsync.options import RsyncError

FILE, FOLDER, LINK = stat.S_IFREG | 0o644, stat.S_IFDIR | 0o755, stat.S_IFLNK | 0o777
PRISTINE = create_lab(free_cluster("workshop"))[0]


class Client:
    sender, farewell = 1, None

    def __init__(self):
        self.lab = PRISTINE.copy()

    async def apply(self, action):
        return self.lab.apply(action)

    async def ask(self, query, kind):
        return reply(self.lab, query)


def entry(name, size=0, mode=FILE, target=b""):
    length = (
        ints(size) if -2 >= size >= -(2**31) else ints(-1) + size.to_bytes(8, "little", signed=True)
    )
    link = ints(len(target)) + target if mode == LINK else b""
    return b"\x40" + ints(len(name)) + name + length + ints(0, mode) + link


def content(index, tokens, data):
    digest = checksum()
    digest.update(data)
    return item(index, Item.TRANSFER) + ints(0, 0, 0, 0) + tokens + digest.digest()


def upload(entries, files=b"", options="-rl"):
    return serve([options, ".", "in/"], b"".join(entries) + b"\0" + ints(0) + files + ints(END) * 3)


def serve(words, sent):
    """The files of the home folder afterwards, and the error if there was one."""
    client, pieces = Client(), [b"", ints(29) + sent]

    async def receive():
        return pieces.pop()

    async def transmit(data):
        pass

    home, error = client.lab.files, ""
    before = dict(walk(home, home.cwd))
    try:
        asyncio.run(converse(Wire(receive, transmit), Mirror(LabFiles(client), home.cwd), words))
    except RsyncError as failure:
        error = str(failure)
    made = {path: inode for path, inode in walk(home, home.cwd) if path not in before}
    return {path.removeprefix(f"{home.cwd}/"): inode for path, inode in made.items()}, error


parts = st.sampled_from([b"a", b"b", b"..", b".", b"", b"\0", b"\xff", b"x" * 300, b"y" * 4090])
names = st.lists(parts, min_size=1, max_size=3).map(b"/".join)
sizes = st.sampled_from([0, 2, -2, 2**31, 2**40, 2**63 - 1, -(2**63)])
entries = st.builds(
    entry,
    names,
    sizes,
    st.sampled_from([FILE, FOLDER, LINK, 0]),
    st.sampled_from([b"..", b"\0", b""]),
)


@settings(max_examples=80)
@given(st.lists(entries, max_size=4), st.integers(-2, 4), st.sampled_from(["-rl", "-rlR"]))
@example([entry(b"../out", 2)], 0, "-rl")
@example([entry(b"a", 0, LINK, b".."), entry(b"a/b", 2)], 1, "-rl")
@example([entry(b"a", 0, LINK, b".."), entry(b"a", 0, FOLDER), entry(b"a/b", 2)], 2, "-rl")
def test_no_name_leaves_the_destination_and_no_size_is_believed(listed, index, options):
    made, _ = upload(listed, content(index, ints(2) + b"hi" + ints(0), b"hi"), options)
    assert all(path == "in" or path.startswith("in/") for path in made)
    assert all(inode.size in (0, 2) for inode in made.values() if inode.is_file)


@settings(max_examples=60)
@given(st.data(), st.sampled_from([["-rz"], ["--sender", "-r"], ["-r", "--delete"]]))
def test_a_damaged_stream_ends_with_a_message_and_stores_no_wrong_file(data, options):
    packer = Packer(compressed="-rz" in options)
    sound = ints(0) * ("-rz" not in options)
    if "--sender" in options:
        sound += item(1, Item.TRANSFER) + ints(0, 0, 0, 0, END)
    else:
        sound += entry(b"f", 2) + b"\0" + ints(0)
        sound += content(0, packer.pack(b"hi") + packer.finish(), b"hi")
    sound += ints(END) * 3
    at = data.draw(st.integers(0, len(sound) - 1))
    damaged = sound[:at] + data.draw(st.binary(max_size=4)) + sound[at + 1 :]
    made, _ = serve([*options, ".", "."], damaged)
    assert all(inode.size == 2 for inode in made.values() if inode.is_file)


def test_a_sound_upload_arrives():
    made, error = upload([entry(b"f", 2)], content(0, ints(2) + b"hi" + ints(0), b"hi"))
    assert (made["in/f"].size, error) == (2, "")


@pytest.mark.parametrize("name", [b"../f", b"/f", b"a//f", b"a/../f", b"f\0"])
def test_an_unsafe_name_is_refused(name):
    assert upload([entry(name)]) == (
        {},
        f"rsync: the client sent the unsafe name {name.decode()!r}",
    )


def test_a_file_cannot_grow_without_end_as_it_is_decompressed(monkeypatch):
    monkeypatch.setattr(receiving, "MAX_FILE_BYTES", 100_000)
    deflater = zlib.compressobj(wbits=-15)
    packed = deflater.compress(bytes(5_000_000)) + deflater.flush(zlib.Z_SYNC_FLUSH)
    tokens = (0x4000 | len(packed)).to_bytes(2, "big") + packed + b"\0"
    made, error = upload([entry(b"f", 2)], content(0, tokens, b""), "-rz")
    assert "in/f" not in made
    assert "at most" in error
