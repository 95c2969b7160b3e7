from concurrent.futures import ThreadPoolExecutor

import pytest

SCRIPT = """
import os, random, sys, time
with open("log", "w") as log:
    print(sys.argv[1], os.environ["USER"], random.random(), file=log)
started = time.time()
time.sleep(3600)
print(round(time.time() - started), input())
sys.exit(3)
"""


def test_python_sleeps_in_simulated_time_across_snapshots(make_host):
    host = make_host(restoring=True)
    host.files.write("s.py", SCRIPT.encode())
    output = host.run("(sleep 2h; echo late) | python3 s.py one; echo $?; cut -c-13 log; date +%R")
    assert output == "3600 late\n3\none student 0\n11:00\n"


def test_nothing_of_the_host_is_visible(host, tmp_path, monkeypatch):
    secret = tmp_path / "secret"
    secret.write_text("classified\n")
    monkeypatch.setenv("HOST_ONLY", "classified")
    output = host.run(f"""
        awk 'BEGIN {{getline x < "{secret}"; print x ENVIRON["HOST_ONLY"]; system("cat {secret}")}}'
        echo | sed 'r {secret}'; jq -n env; jq -n --rawfile a {secret} '$a'
        python3 -c 'import os; print(os.environ); print(open("{secret}").read())'
        awk 'BEGIN {{print "changed" > "{secret}"}}'
    """)
    assert "classified" not in output
    assert "FileNotFoundError" in output
    assert secret.read_text() == "classified\n"


def test_filters_see_the_simulated_clock(host):
    assert host.run("awk 'BEGIN {print systime()}'") == host.run("date +%s")
    assert host.run("jq -n 'now | floor'") == host.run("date +%s")
    assert host.run("""awk 'BEGIN {print strftime("%F %R")}'""") == "2025-01-06 09:00\n"


def test_filters_respect_permissions(host):
    output = host.run("""echo a >f; chmod -w f; awk 'BEGIN {print "b" > "f"}'; cat f""")
    assert output == "awk: cmd. line:1: fatal: cannot redirect to `f': Permission denied\na\n"


def test_appending_to_a_computed_name_keeps_what_was_there(host):
    assert (
        host.run("""echo a >x.log; echo x | awk '{print "b" >> ($1 ".log")}'; cat x.log""")
        == "a\nb\n"
    )


@pytest.mark.parametrize(
    "line",
    [
        "awk 'BEGIN {while (1) s = s s \"x\"}'",
        "jq -n 'last(range(1e12))'",
        "echo a | sed ':a; ba'",
        "python3 -c 'while True: print(\"x\" * 999)' >/dev/null",
        "python3 -c 'x = [0] * 10**10'",
        "python3 -c 'while True: pass'",
    ],
)
def test_a_runaway_is_stopped_and_the_next_call_works(host, line):
    assert "simulator" in host.run(line)
    assert host.status != 0
    assert host.run("echo a | sed s/a/b/; python3 -c 'print(1)'") == "b\n1\n"


@pytest.mark.parametrize(
    "code", ["import numpy", "import signal", "def g(): yield", "class E(Exception): pass", "dir()"]
)
def test_what_python_lacks_is_named_as_a_limit(host, code):
    assert "limit of the simulator" in host.run(f"python3 -c '{code}'")


@pytest.mark.parametrize("code", ["import nothing", "import os; os.typo", "x", "[].push(1)", "1 +"])
def test_a_students_own_mistake_is_not(host, code):
    output = host.run(f"python3 -c '{code}'")
    assert "Error" in output
    assert "simulator" not in output


def test_threads_each_get_their_own_answer(make_host):
    def square(n):
        return make_host().run(f"awk 'BEGIN {{print {n}^2}}' | python3 -c 'print(input())'")

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(square, range(9))) == [f"{n * n}\n" for n in range(9)]


def test_sed_and_awk_pass_lines_on_as_they_come(host):
    assert host.start("(echo a b; sleep 1h; echo c d) | sed s/b/x/ | awk '{print $2}'") == "x\n"
    assert host.status is None


@pytest.mark.parametrize(
    "call",
    ['"Path.scan", ".", max_depth="a"', '"open", "f", "w?"', '"datetime.now", 10**12', '"write"'],
)
def test_a_script_that_calls_the_simulator_wrongly_gets_an_exception(host, call):
    assert host.run(f"python3 -c '_sim_host({call})'").startswith("Traceback")
