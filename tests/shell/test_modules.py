"""What recordings of real Lmod cannot show; those are in tests/cases/lmod."""

import pytest

from simcore.lab.driving import printed, skip_until_jobs_end, type_lines
from simcore.programs.environments.lmod.catalogue import Catalogue, Software
from simcore.programs.environments.lmod.spider import survey


def write(seat, **files):
    seat.lab.files.makedirs("mods")
    for name, text in files.items():
        is_tcl = text.startswith("#%Module")
        seat.lab.files.write(f"mods/{name}{'' if is_tcl else '.lua'}", text.encode())
    seat.run("module use mods")


def said(seat, *lines):
    return " ".join(seat.run(*lines).split())


def test_mpi_keeps_the_compiler_that_is_loaded(seat):
    assert seat.run("module load intel openmpi", "ml -t") == "intel/2023.2.0\nopenmpi/4.1.5\n"


def test_a_folder_can_be_put_before_the_standard_ones(seat):
    seat.run("export MODULEPATH=~/mods:$MODULEPATH")
    assert seat.run("ml cmake; echo $LOADEDMODULES") == "cmake/3.27.7\n"


def test_reset_goes_back_to_no_modules(seat):
    assert seat.run("ml fftw", "module -q reset; echo $? $LOADEDMODULES") == "0\n"


def test_modules_that_an_older_release_loaded_can_be_unloaded(seat):
    path = seat.run("echo $PATH")
    seat.run(
        "unset MODULEPATH",
        "export LOADEDMODULES=gcc/12.3.0:openmpi/4.1.5 __LMOD_DEPENDENCIES=gcc/12.3.0",
        "PATH=/opt/apps/openmpi/4.1.5/bin:/opt/apps/gcc/12.3.0/bin:$PATH",
    )
    assert seat.run("ml -openmpi", "ml", "echo $PATH") == "No modules loaded\n" + path


def test_a_damaged_table_is_made_again(seat):
    assert seat.run("ml gcc", "_ModuleTable_=e30x", "ml intel 2>&-", "ml -t") == "intel/2023.2.0\n"


def test_a_job_undoes_what_the_login_shell_pushed(seat):
    write(seat, a='pushenv("CC", "new")')
    seat.run("export CC=old; ml a", "sbatch -o out --wrap 'echo $CC; ml -a; echo $CC'")
    skip_until_jobs_end(seat.lab)
    assert seat.run("cat out") == "new\nold\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('\nsetenv("B", capture("id"))', "line 3: the simulator cannot follow `capture'"),
        ('io.open("/etc/passwd")', "cannot follow `io.open'"),
        ('local x = ("a"):match("%bab")', "cannot follow `%b' in a pattern"),
        ('local x = ("a"):rep(1000000000)', "more than 200,000 characters"),
        ('local x = "a" while true do x = x .. x end', "more than 200,000 characters"),
        ("local function f() return f() end f()", "nested this deeply"),
        ('local function f() ("a"):gsub("a", f) end f()', "nested this deeply"),
        ("x = " + "(" * 500 + "1" + ")" * 500, "nested this deeply"),
        ("x = " + "{" * 500, "nested this deeply"),
        ("x = 9 ^ 9 ^ 9", "cannot follow `9 ^"),
        ('setenv("A B", "1")', "cannot be the name of a variable"),
        ('setenv("B", nil)', "not strings"),
        ('x = "unfinished', "unfinished string"),
        ("#%Module\ncatch {exec id}", "line 3: the simulator cannot follow `exec'"),
        ("#%Module\nproc f {} {if 1 {f}}\nf", "nested this deeply"),
        ("#%Module\nset x " + "[set x " * 500, "nested this deeply"),
        ("#%Module\nif {1} {", "missing close-brace"),
        ("#%Module\nsetenv B $nothing", 'can\'t read "nothing"'),
    ],
    ids=lambda text: text[:30],
)
def test_what_cannot_be_followed_is_named_and_changes_nothing(seat, text, message):
    start = "#%Module\nsetenv A 1\n" if text[0] == "#" else 'setenv("A", "1")\n'
    write(seat, a=start + text.removeprefix("#%Module\n"))
    assert message in said(seat, "ml a")
    assert seat.run("echo $? $A $LOADEDMODULES") == "1\n"


def test_an_endless_modulefile_spoils_no_search(seat):
    write(seat, a="while true do end", b='whatis("Description: Bees")')
    assert "Bees" in seat.run("module spider b")
    assert "cannot be read" in seat.run("module spider a")


def test_modules_that_load_each_other_end(seat):
    write(seat, a='load("b")', b='depends_on("a")')
    assert seat.run("ml a; echo $LOADEDMODULES; ml purge; echo $? $LOADEDMODULES") == "b:a\n0\n"


def test_a_rule_that_is_not_understood_stops_a_load(seat):
    write(seat, a="", **{".modulerc": 'forbid{name = "a"}'})
    assert "cannot follow `forbid'" in said(seat, "ml a")


def test_a_modulefile_from_windows_is_read(seat):
    seat.lab.files.makedirs("mods")
    seat.lab.files.write("mods/a", b"\xef\xbb\xbf#%Module\r\nsetenv A 1\r\n")
    assert seat.run("ml use mods; ml a; echo $A.") == "1.\n"


def test_a_sites_modules_are_surveyed_once_and_not_stored_in_the_lab(seat):
    files = {f"/site/gnu/p{n}/1.lua": f'whatis("Description: Number {n}")' for n in range(500)}
    files["/site/core/gnu/9.lua"] = (
        'prepend_path("MODULEPATH", "/site/gnu") append_path("PATH", "/g/bin")'
    )
    files["/site/core/odd/1.lua"] = 'source_sh("bash", "/odd.sh")'
    software = {"/site/core/gnu/9.lua": Software("/g", ("cmake",), "9.1")}
    site = survey(Catalogue(files, {"MODULEPATH": "/site/core"}, software))
    assert [path for path, facts in site.facts.items() if facts.problem] == ["/site/core/odd/1.lua"]
    lab = seat.lab
    lab.world.kernel.attach(site)
    type_lines(lab, "MODULEPATH=/site/core")
    assert "gnu/9" in printed(type_lines(lab, "ml spider p499"))
    assert printed(type_lines(lab, "ml gnu p499; /g/bin/cmake --version")) == "cmake version 9.1\n"
    assert not lab.files.find("/site")
