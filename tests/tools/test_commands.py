"""What the recorded cases cannot show: the terminal, the simulated machine, and limits."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simcore.shell.catalog import declared_in
from simcore.shell.command import CommandTable
from simcore.shell.commands.text.changes import changes
from simcore.shell.fs import Gpu, HostFacts, Share
from simcore.shell.kernel import Edit

COMMANDS = declared_in("simcore.shell.commands")
CASES = sorted((Path(__file__).parents[1] / "cases" / "tools").glob("*.sh"))


@pytest.mark.parametrize("case", CASES, ids=lambda path: path.stem)
def test_a_snapshot_after_every_turn_changes_nothing(make_host, case):
    expected = case.with_suffix(".out").read_bytes().decode(errors="replace")
    assert make_host(restoring=True).run(case.read_text()) == expected


def test_every_command_has_help_and_a_manual(host):
    for name in CommandTable(COMMANDS):
        summary = CommandTable(COMMANDS)[name].summary
        assert summary[1:] in host.run(f"/usr/bin/{name} --help")
        assert summary in " ".join(host.run(f"man {name}").split())


def test_man_falls_back_on_the_shells_help(host):
    assert host.run("man cd").startswith("cd: cd")
    assert (host.run("man nothing"), host.status) == ("No manual entry for nothing\n", 16)


def test_ls_uses_columns_colour_and_quotes_on_a_terminal(terminal):
    assert terminal.run("mkdir d; touch a 'b c'; ls") == " a  'b c'   \x1b[01;34md\x1b[0m\n"
    assert terminal.run("ls | cat") == "a\nb c\nd\n"


def test_ls_shows_simulated_times_and_the_order_of_changes(host):
    assert host.run("touch a b; sleep 2h; echo hi >c; ls -lt") == (
        "total 4\n"
        "-rw-r--r-- 1 student student 3 Jan  6 11:00 c\n"
        "-rw-r--r-- 1 student student 0 Jan  6 09:00 b\n"
        "-rw-r--r-- 1 student student 0 Jan  6 09:00 a\n"
    )


def test_edit_asks_the_lab_to_open_the_file(terminal):
    assert terminal.run("edit job.sh; emacs +3 ../student/b; edit no/c") == (
        "edit: no/c: No such file or directory\n"
    )
    assert terminal.events == [Edit("/home/student/job.sh"), Edit("/home/student/b")]


def test_less_pages_searches_and_gives_the_screen_back(terminal):
    assert terminal.start("seq 100 | less") == ""
    assert terminal.screen[22:] == ["23", ":"]
    terminal.press(" ")
    assert terminal.screen[22] == "46"
    terminal.press("/77\r")
    assert terminal.screen[0].startswith("\x1b[7m77")
    terminal.press("G")
    assert "(END)" in terminal.screen[-1]
    assert (terminal.press("q"), terminal.screen) == ("", None)
    assert terminal.status == 0


def test_watch_draws_once_for_a_whole_skip_and_ends_on_ctrl_c(terminal):
    terminal.start("watch -n 5 date +%T")
    assert "Every 5.0s: date +%T" in terminal.screen[0]
    kernel = terminal.kernel
    kernel.horizon = kernel.now + 3_600_000
    kernel.advance(kernel.next_wake)
    terminal.settle()
    assert terminal.screen[2] == "09:00:05"
    assert kernel.next_wake == kernel.horizon
    kernel.interrupt()
    assert terminal.screen is None


def test_tail_waits_for_a_file_that_is_not_there_yet(host):
    output = host.run("(sleep 1h; echo a >log; sleep 1h; echo b >>log) & timeout 3h tail -F log")
    assert output.endswith("tail: 'log' has appeared;  following new file\na\nb\n")


def test_rm_asks_about_a_protected_file_on_a_terminal(terminal):
    terminal.start("touch f; chmod -w f; rm f; ls")
    assert terminal.kernel.prompt == (
        "input",
        "rm: remove write-protected regular empty file 'f'? ",
        False,
    )
    assert terminal.press("n\n") == "f\n"


class GpuNode:
    def facts(self, host):
        gpus = Gpu("v100", 16384), Gpu("a100", 40960, 10000, 90)
        return HostFacts(sockets=2, cores_per_socket=16, memory_mb=131072, gpus=gpus)

    def share(self, pid):
        return Share(cpus=4, gpus=(1,))


def test_a_job_sees_the_whole_node_but_only_its_own_cpus_and_gpus(host):
    host.kernel.fs.hosts = GpuNode()
    assert host.run("nproc; nproc --all; grep -c ^processor /proc/cpuinfo") == "4\n32\n32\n"
    assert host.run("free -g | awk '/Mem/ {print $2}'") == "128\n"
    query = "nvidia-smi --query-gpu=index,name,memory.total --format=csv,noheader"
    assert host.run(query) == "0, NVIDIA A100, 40960 MiB\n"
    assert {len(line) for line in host.run("nvidia-smi").splitlines()[1:]} == {89}


def test_ps_and_pkill_find_a_background_process(host):
    output = host.run("sleep 1h & sleep 1; ps -o comm=,etime= -p $!; pkill sleep; wait $!; echo $?")
    assert output.split()[:2] == ["sleep", "00:01"]
    assert output.endswith("143\n")


def test_simulated_size_follows_a_file_and_fills_the_quota(make_host):
    host = make_host(home_bytes=3 << 30)
    host.run("cd $SCRATCH; truncate -s 2G big; tar cf ~/big.tar big; cd")
    assert host.run("du -h big.tar; tar xf big.tar") == (
        "2.1G\tbig.tar\ntar: big: Cannot write: Disk quota exceeded\n"
        "tar: Exiting with failure status due to previous errors\n"
    )
    assert "67% /home" in host.run("df -h .")


def test_a_move_that_does_not_fit_keeps_the_original(make_host):
    host = make_host(home_bytes=100)
    output = host.run("seq 100 >$SCRATCH/f; mv $SCRATCH/f .; wc -l <$SCRATCH/f")
    assert output == "mv: error writing './f': Disk quota exceeded\n100\n"


def test_a_binary_still_runs_after_tar(host):
    assert host.run("cp /bin/whoami w; tar cf t w; rm w; tar xf t; ./w") == "student\n"


def test_parallel_fills_its_slots_in_simulated_time(host):
    output = host.run("parallel -j2 'sleep {1}h; echo {#} {2/.}' ::: 3 1 1 ::: d/a.txt; date +%R")
    assert output == "2 a\n3 a\n1 a\n12:00\n"
    assert host.run("seq 3 | parallel -k 'sleep $((4-{})); echo {}; exit {}'") == "1\n2\n3\n"
    assert host.status == 3


def test_tree_draws_nested_folders(host):
    assert host.run("mkdir -p a/b; touch a/b/c a/d e; tree").replace("\xa0", " ") == (
        ".\n├── a\n│   ├── b\n│   │   └── c\n│   └── d\n└── e\n\n3 directories, 3 files\n"
    )


def test_dos2unix_repairs_a_script_and_keeps_its_mode(host):
    host.files.write("job.sh", b"\xef\xbb\xbf#!/bin/bash\r\necho hi\r\n", mode=0o755)
    assert host.run("dos2unix -q job.sh; ./job.sh") == "hi\n"


def test_what_cannot_exist_says_what_to_do_instead(host):
    assert "only by ssh" in host.run("telnet node1")
    assert host.status == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("yes > f", "limit of the simulator"),
        ("yes | sort", "limit of the simulator"),
        ("cat /dev/zero | grep x", "limit of the simulator"),
        ("echo '9^9^9' | bc", "at most 20000 digits"),
        ("echo 'while (1) {}' | bc", "limit of the simulator"),
        ("shuf -i 1-999999999", "limit of the simulator"),
        ("seq 199999 | tr -d '\\n' | grep -E '[0-9]*1[0-9]{1000}x'", "limit of the simulator"),
        ("parallel echo ::: {1..999} ::: {1..999} ::: {1..999}", "limit of the simulator"),
        ("mkdir d; ln -s . d/a; ln -s . d/b; find -L d >/dev/null", "loop detected"),
    ],
)
def test_endless_work_is_stopped_with_a_message(host, line, message):
    assert message in host.run(line)


@given(*[st.lists(st.sampled_from("abc"), max_size=10)] * 2)
def test_diffs_changes_turn_one_text_into_the_other_and_are_fewest(a, b):
    found, patched = changes(a, b, lambda fuel: None), list(a)
    for old, new in reversed(found):
        patched[old.start : old.stop] = b[new.start : new.stop]
    assert patched == b
    common = [0] * (len(b) + 1)
    for line in a:
        above = common[:]
        for at, other in enumerate(b):
            common[at + 1] = above[at] + 1 if line == other else max(above[at + 1], common[at])
    assert sum(len(change.old) for change in found) == len(a) - common[-1]


def test_a_real_option_that_is_lacking_is_refused_by_name(host):
    assert (
        host.run("tar --totals -f t x")
        == "tar: the simulator does not support the option '--totals'\n"
    )
    assert host.run("ls -lZ") == "ls: the simulator does not support the option '-Z'\n"
    assert host.run("ls -y").startswith("ls: invalid option -- 'y'\n")


def test_dd_makes_a_large_file_without_storing_it(host):
    assert host.run("dd if=/dev/zero of=big bs=1G count=2 status=none; du -h big") == "2.0G\tbig\n"
    assert host.files.stat("big").length == 0


@pytest.mark.parametrize(
    "line",
    [
        "ulimit -t 1", "set -o posix", "shopt -s autocd", "bind x", "mapfile -C f", "printf %a 1",
        "echo >/dev/tcp/localhost/1", "a=1; unset 'a[$(echo 1)]'", "sed 1e", "find -ok a",
        "awk '@include \"a\"'", "echo 'read()' | bc", "printf 'b\\na\\n' | sort -m",
        "dd if=/dev/urandom of=f bs=1M count=50", "truncate -s 1G f; sort f",
    ],
)  # fmt: skip
def test_what_is_not_simulated_says_so(host, line):
    assert "simulator" in host.run(line)


def test_a_path_costs_fuel_by_its_depth(make_host):
    def rounds(depth):
        host = make_host()
        host.files.makedirs("d/" * depth)
        host.start(f"cd {'d/' * depth}; for i in {{1..20}}; do [ -e x ]; done; sleep 1")
        return host.kernel._tables.fuel.line

    assert rounds(1000) - rounds(1) > 20 * 999


def test_xargs_and_parallel_start_before_their_input_ends(host):
    source = "(echo a; sleep 1h; echo b)"
    assert host.run(f"{source} | xargs -I@ date +@%H") == "a09\nb10\n"
    assert host.run(f"{source} | parallel date +{{}}%H") == "a10\nb11\n"
    assert host.run("parallel -j3 --delay 1m date +{}%M ::: a b") == "a00\nb01\n"


def test_less_searches_for_a_pattern_and_names_the_keys_that_it_lacks(terminal):
    terminal.start("seq 100 | less")
    terminal.press("/^8{2}\r")
    assert terminal.screen[0].startswith("\x1b[7m88")
    terminal.press("F")
    assert "does not have the key F" in terminal.screen[-1]


def test_software_that_is_not_installed_gets_advice_only_at_the_prompt(terminal):
    assert terminal.run("R") == "bash: line 1: R: command not found\n"
    terminal.start("bash; :")
    assert "command not found\nThe simulator runs only C, C++" in terminal.press("R\n")


def test_a_move_between_disks_replaces_a_link_and_not_its_target(host):
    line = "echo old >t; ln -s t l; echo new >$SCRATCH/f; mv $SCRATCH/f l; cat t l"
    assert host.run(line) == "old\nnew\n"


@given(st.lists(st.tuples(st.integers(0, 60_000), st.sampled_from([b"x", b"abc", bytes(20_000)]))))
def test_a_sparse_file_reads_back_what_was_written_anywhere_in_it(make_host, writes):
    files, expected = make_host().files, bytearray()
    handle = files.open("f", "w")
    for handle.position, data in writes:
        start = handle.position
        files.fs.write(handle, data)
        expected = expected.ljust(start, b"\0")
        expected[start : start + len(data)] = data
    assert files.read("f") == expected
