"""Input that takes many steps gives what a small one would."""

import gzip
import hashlib
import io
import random
import tarfile
import zipfile
from itertools import zip_longest

import pytest

from simcore.shell.commands.text import sort
from simcore.shell.kernel import meters


@pytest.fixture(scope="module")
def table():
    draw = random.Random(1)
    return "".join(f"g{draw.randrange(40)}\t{draw.random()}\n" for _ in range(50_000)).encode()


@pytest.mark.parametrize(
    "options", ["", "-r", "-u -k1,1", "-s -k1,1", "-k2,2gr", "-su -k1.2n", "-R -k1,1", "-c", "-cu"]
)
@pytest.mark.parametrize("source", ["cat", "sort", "sort -r"])
def test_merged_runs_are_what_one_step_sorts(make_host, monkeypatch, table, options, source):
    def sorted_text():
        host = make_host()
        host.files.write("t", table[:6000])
        return host.run(f"{source} t t > u; sort {options} u")

    whole = sorted_text()
    for name, size in {"_RUN_BYTES": 400, "_MERGED_AT_ONCE": 4, "_LEAST_READ": 16}.items():
        monkeypatch.setattr(sort, name, size)
    assert sorted_text() == whole


def test_archives_of_other_programs_unpack_with_a_restore_at_every_step(make_host, table):
    packed, zipped = io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
        info = tarfile.TarInfo("a")
        info.size = len(table)
        archive.addfile(info, io.BytesIO(table))
    with zipfile.ZipFile(zipped, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("b", table)
    host = make_host(restoring=True)
    host.files.write("t.tgz", packed.getvalue())
    host.files.write("z.zip", zipped.getvalue())
    assert host.run("tar xf t.tgz; unzip -q z; zip -q1 y a; gzip -1 b") == ""
    assert gzip.decompress(host.files.read("b.gz")) == table
    assert zipfile.ZipFile(io.BytesIO(host.files.read("y.zip"))).read("a") == table


def test_a_large_file_earns_more_computing_but_not_without_end(host, monkeypatch, table):
    monkeypatch.setattr(meters, "LINE_ALLOWANCE", 30_000)
    monkeypatch.setattr(meters, "BULK_ALLOWANCE", 500_000)
    host.files.write("t", table)
    assert host.run("cut -f1 t | wc -l") == "50000\n"
    assert "too much computation" in host.run("while :; do wc -l t; done")


def test_less_shows_the_start_of_endless_input_and_says_so(make_host):
    host = make_host(tty=True, restoring=False)
    host.run("yes 0123456789abcdefghijklmnopqrstuvwxyz | less +G")
    (pager,) = (each.task for each in host.kernel.processes.values() if each.program == "less")
    assert pager.text.text.endswith("the first 4 MB; use tail or grep.]\n")


def test_sums_comparisons_and_pieces_go_on_after_a_restore(make_host, table):
    host = make_host(restoring=True)
    host.files.write("t", table * 2)
    host.files.write("u", table * 2 + b"more")
    said = host.run("cat t | sha256sum; cmp t u; split -l 70000 t; dd if=xab of=d status=none")
    assert said.splitlines() == [
        f"{hashlib.sha256(table * 2).hexdigest()}  -",
        f"cmp: EOF on t after byte {2 * len(table)}, line 100000",
    ]
    assert host.files.read("d") == (table * 2).split(b"\n", 70000)[-1]


def test_lines_are_pasted_and_reversed_across_slices(host, table):
    host.files.write("t", table)
    assert host.run("tac t > r; paste - - r < t > p; paste -sd, t > s") == ""
    lines = table.splitlines()
    assert host.files.read("r").splitlines() == lines[::-1]
    rows = zip_longest(lines[::2], lines[1::2], lines[::-1], fillvalue=b"")
    assert host.files.read("p").splitlines() == [b"\t".join(row) for row in rows]
    assert host.files.read("s") == b",".join(lines) + b"\n"


@pytest.mark.parametrize(
    "line",
    [
        "tac t > u",
        "paste t t > u",
        "md5sum t",
        "cmp t t",
        "split -l 90000 t",
        "dd if=t of=u",
        "nl t > u",
        "base64 t > u",
    ],
)
def test_a_large_file_is_taken_in_slices(host, monkeypatch, table, line):
    monkeypatch.setattr("simcore.shell.kernel.process.LONG_STEP_FUEL", 20_000)
    monkeypatch.setattr("simcore.shell.kernel.process.MAX_STEP_FUEL", 20_000)
    host.files.write("t", table * (12_000_000 // len(table)))
    assert "too much computation" not in host.run(line)
    assert host.status == 0


@pytest.mark.parametrize(
    "line",
    [
        "diff -u --label a --label b t u",
        "cat t | diff - <(cat u); echo $?",
        "mkfifo p; cat u > p & comm t p",
        "join -j2 t missing",
        "{ column -t; cat; } < t",
        "cut -f2 t | factor 2>&1 >/dev/null | tail -n 2",
        "shuf -n 3 t; od -c u | head -n 2",
    ],
)
def test_a_long_run_prints_outside_what_it_would_in_the_lab(make_host, monkeypatch, table, line):
    def run(long_step):
        monkeypatch.setattr("simcore.shell.kernel.process.LONG_STEP_FUEL", long_step)
        host = make_host(restoring=True)
        host.files.write("t", table[:4000])
        host.files.write("u", table[:4000].replace(b"g7", b"g8"))
        return host.run(line), host.kernel._tables.requests_made

    (here, no_requests), (outside, requests) = run(1_000_000), run(150)
    assert outside == here != ""
    assert requests > no_requests == 0


@pytest.mark.parametrize(
    "line",
    ["column -t t", "join t t", "comm t t", "diff t /dev/null", "shuf t", "mapfile -n 9000 a < t"],
)
def test_a_command_that_holds_its_input_takes_no_long_step(host, table, line):
    host.files.write("t", b"".join(b"%06d b\n" % n for n in range(20_000)))
    with host.kernel.hurrying():
        assert host.run(f"{line} > out") == ""


def test_mapfile_goes_on_after_a_restore(make_host, table):
    host, lines = make_host(restoring=True), table[:40_000].decode().split("\n")
    host.files.write("t", table[:40_000])
    said = host.run(
        'mapfile -t -s 2 -O 5 a < t; echo ${#a[@]} "${a[5]}" "${a[-1]}"; '
        '{ mapfile -n 900 a; head -n 1; } < t; echo -n "${a[899]}"'
    )
    assert said == f"{len(lines) - 2} {lines[2]} {lines[-1]}\n{lines[900]}\n{lines[899]}\n"


def test_an_overlong_list_of_names_is_refused(host):
    assert "a list of more than 50,000 lines" in host.run("seq 50001 > t; tar -cf u -T t")


def test_a_list_of_words_is_sought_in_a_large_table(host, table):
    host.files.write("t", table)
    host.files.write("words", b"".join(b"g%d\n" % n for n in range(39, 1000)))
    assert host.run("grep -cFwf words t") == f"{table.count(b'g39')}\n"
