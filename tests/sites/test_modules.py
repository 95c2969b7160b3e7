import pytest

from simcore.errors import InputError
from tests.sites.conftest import read

AVAIL = """\
$ module avail

------------------ /sw/modules/Compiler/gcc/13.2.0 ------------------
   openmpi/4.1.6

------------------------- /sw/modules/Core --------------------------
   gcc/12.3.0 (D)    gcc/13.2.0 (L)    python/3.12.1    StdEnv (S,L)

---------------- This is a list of module extensions ----------------
   numpy (E)

  Where:
   D:  Default Module

Use "module spider" to find all possible modules and extensions.
"""
TERSE = "/sw/modules/Core:\ngcc/\ngcc/12.3.0(default)\ngcc/13.2.0\ngcc/new(@gcc/13.2.0)\n"
SPIDER = """\
----------------------------------------------------------------------------
The following is a list of the modules and extensions currently available:
----------------------------------------------------------------------------
  gcc: gcc/11.1.0, gcc/12.3.0
    The GNU compilers

  numpy: numpy/1.26 (E)

  R: R/4.1, R/4.2, ...

----------------------------------------------------------------------------
  openmpi: openmpi/4.1.6
----------------------------------------------------------------------------
    Description:
      An MPI library

    You will need to load all module(s) on any one of the lines below before the "openmpi/4.1.6" module is available to load.

      gcc/11.1.0
"""  # noqa: E501
FILES = {
    "modulefiles/Core/gcc/13.1.lua": 'prepend_path("PATH", "/sw/gcc/13.1/bin")\n'
    'prepend_path("MODULEPATH", pathJoin("/sw/lmod/Compiler/gcc", myModuleVersion()))',
    "modulefiles/Compiler/gcc/13.1/mpich/4.2": "#%Module\nsetenv MPI_HOME /sw/mpich\n",
    "modulefiles/Core/odd/1.lua": 'capture("uname")',
}


@pytest.mark.parametrize("listing", [AVAIL, TERSE, SPIDER, "gcc/\r\ngcc/12.3.0\r\n"])
def test_a_listed_compiler_answers_with_its_version(visit, listing):
    ada = visit({"modules.txt": listing})
    assert ada("module load gcc; gcc --version") == "gcc (GCC) 12.3.0\n"
    assert "unknown" in ada("module load numpy")


def test_avail_gives_exactly_its_modules_and_their_hierarchy(visit):
    ada = visit({"avail": AVAIL})
    core = "/sw/modules/Core: StdEnv gcc/ gcc/12.3.0 gcc/13.2.0 python/ python/3.12.1"
    assert sorted(ada("module -t avail").split()) == sorted(core.split())
    assert ada("ml gcc/13.2.0 openmpi; mpirun --version") == "mpirun (Open MPI) 4.1.6\n"


def test_spider_gives_descriptions_and_what_to_load_first(visit):
    site, report = read({"out.txt": SPIDER})
    assert site.roles["mpi"] == "gcc/11.1.0 openmpi/4.1.6"
    assert any("later versions of R" in line for line in report.dropped)
    assert "An MPI library" in visit({"out.txt": SPIDER})("module spider openmpi")


def test_modulefiles_stand_where_they_say_they_do(visit):
    site, report = read(FILES)
    assert site.roles == {"compiler": "gcc/13.1", "mpi": "gcc/13.1 mpich/4.2"}
    assert "Core/odd/1.lua" in report.warnings[0]
    ada = visit(FILES)
    assert ada("ml gcc mpich; which gcc; echo $MPI_HOME") == "/sw/gcc/13.1/bin/gcc\n/sw/mpich\n"
    assert "4.2" in ada("mpiexec --version")


def test_a_module_stands_for_a_program_and_is_loaded_at_login(visit):
    given = "modules: {load: [md], stand_for: {md: {mdrun: probe}}}"
    ada = visit({"modules": "md/2024\n", "site.yaml": given})
    assert "c1" in ada("srun mdrun")
    assert "command not found" in ada("module purge; mdrun")
    assert "c1" in ada("module reset; srun mdrun")


def test_an_unknown_stand_in_names_its_line():
    with pytest.raises(InputError, match=r"site\.yaml:3: a module cannot stand for fortran"):
        read({"site.yaml": "modules:\n  stand_for:\n    nag: fortran\n"})


def test_a_large_site_is_not_in_a_labs_snapshot(visit):
    nodes = "".join(f"\nNodeName=n{n:04} CPUs=64 RealMemory=256000" for n in range(3000))
    ada = visit({"modules": "".join(f"tool{n}/1.{n}\n" for n in range(3000))}, nodes)
    assert ada("module load tool2999; module -t list") == "tool2999/1.2999\n"
    assert len(ada.lab.snapshot()) < 20_000
