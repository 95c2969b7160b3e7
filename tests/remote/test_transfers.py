import io
import zipfile

import pytest

from simcore.lab import files, inputs

THERE = "student@login1:"


@pytest.mark.parametrize(
    ("line", "arrives"),
    [
        (f"scp data/a.txt {THERE}", "a.txt"),
        (f"scp -r data {THERE}~/in", "in/a.txt"),
        (f"rsync -a data {THERE}in", "in/data/a.txt"),
        (f"rsync -az data/ {THERE}/scratch/student", "/scratch/student/a.txt"),
        ("echo put -r data | sftp -b - student@login1", "data/a.txt"),
    ],
)
def test_a_file_goes_up_and_is_recorded(regular, line, arrives):
    regular.type(line)
    assert regular.lab.files.read(arrives) == b"one\n"
    [record] = regular.records.transfers
    assert (record.origin, record.host, record.size, record.complete) == (
        "laptop", "login1", 4, True,
    )  # fmt: skip


@pytest.mark.parametrize("tool", ["scp -q", "rsync"])
def test_a_pattern_is_matched_on_the_far_side(regular, tool):
    regular.type("ssh student@login1 touch a.out b.out c.err", f"{tool} '{THERE}*.out' .")
    assert regular.type("echo *.*") == "a.out b.out\n"


def test_streams_pass_through_ssh(regular):
    line = "tar -cf - data | ssh student@login1 'tar -xf - && cat data/*' | tr a-z A-Z"
    assert regular.type(line) == "ONE\n"


def test_scp_without_a_colon_makes_a_local_copy(regular):
    assert regular.type("scp data/a.txt student@login1; cat student@login1") == "one\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"scp data {THERE}", 'scp: local "data" is not a regular file'),
        (f"scp {THERE}gone .", "scp: gone: No such file or directory"),
        (f"scp data/a.txt {THERE}/etc", 'scp: dest open "/etc/a.txt": Permission denied'),
        (f"rsync data {THERE}", "skipping directory data"),
    ],
)
def test_mistakes_get_the_real_message(regular, line, message):
    assert message in regular.type(line)


def test_the_page_lists_reads_saves_and_packs_both_machines(regular):
    listing = files.list_home(regular.lab)
    paths = {entry.path for entry in listing.entries}
    assert {f"{listing.laptop}/data/a.txt", f"{listing.home}/train"} <= paths
    found = files.read(regular.lab, "laptop:/home/you/data/a.txt")
    regular.send(inputs.SaveFile(found.path, b"two\n", found.version))
    assert regular.type("cat data/a.txt") == "two\n"
    packed = zipfile.ZipFile(io.BytesIO(files.pack_home(regular.lab).content))
    assert packed.read("laptop/you/data/a.txt") == b"two\n"
