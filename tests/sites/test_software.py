"""A site's own programs, its data, and what its uploader is told of material."""

import pytest

from simcore.errors import InputError
from simcore.lab.inputs import Restock
from simcore.shell.stocking import stock_of
from simcore.sites.catalogue import SHIPPED_SITES, builtin_site
from simcore.sites.reading import read_site
from tests.sites.conftest import Visitor, read

PROGRAMS = """
programs:
  - {name: matlab, seconds: 5, any_arguments: true, end_text: a stand-in}
  - {name: matlab-tool, seconds: 0}
modules:
  add: [{name: MATLAB, version: R2023a}, {name: R, version: "4.3"}]
"""
CRAY = "PrgEnv-cray/8.6.0\nPrgEnv-gnu/8.6.0\n"


def test_a_module_brings_the_sites_programs_of_its_name(visit):
    run = visit({"site.yaml": PROGRAMS})
    assert run("ml MATLAB; matlab -nodisplay -r 'disp(1); exit'; matlab-tool") == "a stand-in\n"
    assert "the simulator runs only" in run("ml R; Rscript a.R")


def test_a_sites_program_is_a_package_too(visit):
    run = visit({"site.yaml": PROGRAMS})
    run("conda create -n e matlab; conda activate e")
    assert run("which matlab-tool") == "/home/ada/.conda/envs/e/bin/matlab-tool\n"


def test_a_program_with_a_wrong_formula_is_refused_by_its_line():
    with pytest.raises(InputError, match=r"site.yaml:2.*minutes"):
        read({"site.yaml": "programs:\n  - {name: a, seconds: minutes}"})


def test_crays_wrappers_have_mpi_under_each_environment(visit):
    run = visit({"modules.txt": CRAY, "site.yaml": "modules: {load: [PrgEnv-cray]}"})
    assert run("cc --showme:command; CC --showme:command") == "gcc\ng++\n"
    run("module swap PrgEnv-cray PrgEnv-gnu")
    assert run("echo $LOADEDMODULES; cc --showme:link") == "PrgEnv-gnu/8.6.0\n-lmpi\n"


def test_data_comes_from_material_and_cannot_be_changed(visit):
    given = "data: {/data/a: 'https://example.org/a', /data/b: 'https://example.org/b'}"
    run = visit({"site.yaml": given, "material/example.org/a": "text\n"})
    assert run("cat /data/*") == "text\n"
    assert "Permission denied" in run("echo > /data/a")


def test_data_arrives_with_a_courses_material_and_spares_a_students_file(visit):
    url = "https://example.org/a"
    given = f"storage: {{p: {{path: /p/all}}}}\ndata: {{/p/all/a: '{url}', /p/all/b: '{url}'}}"
    run, stock = visit({"site.yaml": given}), stock_of({"example.org/a": b"text\n"})
    run("echo mine > /p/all/b")
    run.lab.world.fs.blobs.unsaved.update(stock.blobs)
    run.lab.apply(Restock(stock.key))
    assert run("cat /p/all/*") == "text\nmine\n"


def test_the_uploader_hears_of_secrets_and_names_in_material():
    dump = "Cluster - 'hill'\nParent - 'root'\nAccount - 'lab'\nParent - 'lab'\nUser - 'qxuser7'\n"
    files = {"a": "TOKEN=abc123\n", "b": "cd /home/qxuser7\n", "c": "plain\n"}
    report = read(
        {"accounts.cfg": dump} | {f"material/example.org/{n}": text for n, text in files.items()}
    ).report
    assert [line.partition(" hold ")[2] for line in report.warnings if "material" in line] == [
        "a secret in example.org/a",
        "a user's name in example.org/b",
    ]


@pytest.mark.parametrize("name", SHIPPED_SITES)
def test_a_shipped_site_runs_a_job_in_its_scratch(name):
    site, report = read_site(builtin_site(name))
    assert not report.warnings
    assert Visitor(site)("cd $SCRATCH; srun -Q -t 1 touch made; ls") == "made\n"


def test_mpich_gives_each_bare_host_of_a_file_one_rank():
    run = Visitor(read_site(builtin_site("hpc-carpentry")).site)
    run("printf 'node1\\nnode2\\n' > hosts")
    said = run("salloc -Q -w node[1-2] -n 8 mpirun -n 4 -f hosts hostname | sort")
    assert said.split() == ["node1", "node1", "node2", "node2"]
