from concurrent.futures import ThreadPoolExecutor

import pytest


def test_nothing_of_the_host_is_visible(host, tmp_path, monkeypatch):
    secret = tmp_path / "secret"
    secret.write_text("classified\n")
    monkeypatch.setenv("HOST_ONLY", "classified")
    output = host.run(f"""
        awk 'BEGIN {{getline x < "{secret}"; print x ENVIRON["HOST_ONLY"]; system("cat {secret}")}}'
        echo | sed 'r {secret}'; jq -n env; jq -n --rawfile a {secret} '$a'
        awk 'BEGIN {{print "changed" > "{secret}"}}'
    """)
    assert "classified" not in output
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
    ],
)
def test_a_runaway_is_stopped_and_the_next_call_works(host, line):
    assert "simulator" in host.run(line)
    assert host.status != 0
    assert host.run("echo a | sed s/a/b/") == "b\n"


def test_threads_each_get_their_own_answer(make_host):
    def square(n):
        return make_host().run(f"awk 'BEGIN {{print {n}^2}}' | jq .")

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(square, range(9))) == [f"{n * n}\n" for n in range(9)]


def test_sed_and_awk_pass_lines_on_as_they_come(host):
    assert host.start("(echo a b; sleep 1h; echo c d) | sed s/b/x/ | awk '{print $2}'") == "x\n"
    assert host.status is None
