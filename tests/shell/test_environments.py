from msgspec.structs import replace

from simcore.lab.driving import skip_until_jobs_end
from simcore.programs.catalogue import builtin_applications
from simcore.programs.environments.modules import Module, add_module


def test_a_module_brings_its_dependencies_and_takes_them_away(seat):
    path = seat.run("echo $PATH")
    assert (
        seat.run("module load fftw", "module -t list") == "gcc/12.3.0\nopenmpi/4.1.5\nfftw/3.3.10\n"
    )
    assert (
        seat.run("module unload fftw", "module list", "echo $PATH") == "No modules loaded\n" + path
    )


def test_a_dependency_that_was_asked_for_stays(seat):
    assert seat.run("ml gcc/13 openmpi", "ml -openmpi", "ml -t") == "gcc/13.2.0\n"


def test_another_version_replaces_the_loaded_one(seat):
    assert "python/3.15.0 => python/3.12.4" in seat.run("ml python", "ml python/3.12")
    assert seat.run("python3 -V") == (
        "Python 3.15.0\nbatchlab: this stands in for 3.12.4; every Python here is 3.15.0.\n"
    )


def test_a_refused_load_changes_nothing(seat):
    seat.run("ml openmpi")
    assert "module(s) are loaded:\n   openmpi" in seat.run("module load cuda mpich")
    assert 'unknown:\n"nosuch"' in seat.run("module load cuda nosuch")
    assert seat.run("echo $? $LOADEDMODULES") == "1 gcc/12.3.0:openmpi/4.1.5\n"


def test_a_saved_collection_is_restored(seat):
    seat.run(
        "ml cuda/11 cmake", "module save work", "module purge", "ml gcc", "module restore work"
    )
    assert seat.run("echo $LOADEDMODULES") == "cuda/11.8.0:cmake/3.27.7\n"


def test_a_job_inherits_modules_and_can_purge_them(seat):
    seat.run("ml gcc/11", "sbatch -o out --wrap 'gcc --version; module purge; which gcc'")
    skip_until_jobs_end(seat.lab)
    assert seat.run("cat out") == "gcc (GCC) 11.4.0\n/usr/bin/gcc\n"


def test_an_added_module_runs_its_own_version(seat):
    for version in ("1.9", "1.10", "2.0"):
        module = Module(
            "probe", version, default=version == "1.10", variables={"V": f'"{version}"'}
        )
        application = replace(builtin_applications()["probe"], version=version)
        add_module(seat.lab.world.programs, module, {"probe": application})
    assert (
        seat.run("ml probe", "echo $V; which probe") == '"1.10"\n/opt/apps/probe/1.10/bin/probe\n'
    )


def test_students_can_write_modulefiles_in_lua_or_tcl(seat):
    seat.run(
        "mkdir -p mods/a mods/b; module use mods",
        """echo 'setenv("A", "1") -- a comment' > mods/a/1.lua""",
        r"printf '#%%Module\nprereq a\nsetenv B 2\n' > mods/b/1",
        "echo 'os.execute(\"ls\")' > mods/a/0.lua",
    )
    assert "these module(s) must be loaded" in seat.run("ml b")
    assert "`os.execute'" in seat.run("ml a/0")
    assert seat.run("ml a b; echo $A$B") == "12\n"


def test_pip_installs_into_the_active_virtual_environment(seat):
    seat.run("python3 -m venv env", "source env/bin/activate", "pip install -q amdahl")
    assert seat.lab.prompt.text.startswith("(env) ")
    assert seat.run("which amdahl; pip freeze") == "/home/student/env/bin/amdahl\namdahl==0.4.1\n"
    assert "command not found" in seat.run("deactivate", "amdahl")


def test_pip_refuses_unknown_packages_and_installs_none(seat):
    assert "No matching distribution found for nmpy" in seat.run("pip install amdahl nmpy")
    assert seat.run("echo $?; pip freeze --user") == "1\n"


def test_conda_switches_between_environments(seat):
    said = seat.run("conda create -y -n one python=3.10.4 amdahl", "conda create -n two")
    assert "python 3.10.4 was asked for, but the simulator has 3.15.0" in said
    assert seat.run("conda activate one; python -V") == "Python 3.15.0\n"
    assert seat.lab.prompt.text.startswith("(one) ")
    assert (
        seat.run("conda activate two; command -v amdahl; conda deactivate; type -t amdahl")
        == "file\n"
    )
    assert "Could not find conda environment: three" in seat.run("conda activate three")


def test_job_scripts_activate_conda_in_all_the_usual_ways(seat):
    seat.run("conda create -n one")
    for line in (
        "source activate one",
        "ml miniconda3; source activate one",
        ". $(conda info --base)/etc/profile.d/conda.sh; conda activate one",
        ". $(conda info --base)/etc/profile.d/mamba.sh; mamba activate one",
        'eval "$(mamba shell hook --shell bash)"; mamba activate one',
    ):
        assert seat.run(f"({line}; echo $CONDA_DEFAULT_ENV)") == "one\n"
    assert seat.run("source activate one; source deactivate; echo $CONDA_PREFIX.") == ".\n"


def test_conda_runs_one_command_in_an_environment(seat):
    seat.run("conda create -n one")
    line = "conda run -n one bash -c 'echo $CONDA_DEFAULT_ENV -n'"
    assert seat.run(f"{line}; echo $CONDA_PREFIX.") == "one -n\n.\n"
    assert seat.run(f"env {line}") == "one -n\n"
    assert seat.run("conda run -n one bash -c 'exit 3'; echo $?").endswith("error)\n3\n")
    assert "Not a conda environment" in seat.run("conda run -n two true")


def test_conda_config_moves_environments(seat):
    seat.run(
        "conda config --add channels conda-forge --set auto_activate_base false",
        "conda config --add envs_dirs '/scratch/$USER/envs'",
        "conda create -n one",
    )
    assert seat.run("cat .condarc") == (
        "channels:\n  - conda-forge\n  - defaults\nauto_activate_base: false\n"
        "envs_dirs:\n  - /scratch/$USER/envs\n"
    )
    assert seat.run("conda activate one; echo $CONDA_PREFIX") == "/scratch/student/envs/one\n"
    assert "not a known primitive" in seat.run("conda config --set channels x")
    assert "ConfigurationLoadError" in seat.run("echo '[' > .condarc", "conda env list")


def test_mpiexec_is_that_of_the_loaded_module(seat):
    assert seat.run("ml mpich; mpiexec --version").split()[::4] == ["HYDRA", "4.1.2"]
    assert seat.run("ml -mpich openmpi; mpiexec --version") == "mpiexec (Open MPI) 4.1.5\n"


def test_an_installer_gives_a_student_their_own_conda(seat):
    url = "https://github.com/conda-forge/miniforge/releases/latest/download/Miniforge3-Linux-x86_64.sh"
    seat.run(f"wget -qO i.sh {url}; bash i.sh -b -p ~/mf; mf/bin/mamba shell init --shell bash")
    assert "already exists" in seat.run("bash i.sh -b -p ~/mf")
    assert "No action taken" in seat.run("mf/bin/conda init")
    seat.run(". .bashrc; conda install amdahl; conda create -n one; conda activate one")
    assert seat.run("echo $CONDA_PREFIX; echo mf/bin/amd*") == (
        "/home/student/mf/envs/one\nmf/bin/amdahl\n"
    )
    line = 'eval "$(conda shell.bash hook)"; . $CONDA_PREFIX/etc/profile.d/mamba.sh'
    assert seat.run(f"{line}; echo $CONDA_DEFAULT_ENV") == "base\n"


def test_a_package_brings_all_of_its_stand_ins_and_takes_them_away(seat):
    seat.run("conda create -n bio bowtie2=2.5.1; conda activate bio; touch ref reads")
    assert "No such file" in seat.run("bowtie2 -x ix -U reads")
    seat.run("sbatch --wrap 'bowtie2-build ref ix && bowtie2 -x ix -1 reads -2 reads > a.sam'")
    skip_until_jobs_end(seat.lab)
    assert seat.run("bowtie2 --version; tail -n 1 a.sam") == (
        "bowtie2 2.5.1\n@CO\tThe simulator's stand-in for bowtie2 aligned nothing.\n"
    )
    assert seat.run("conda remove bowtie2; ls $CONDA_PREFIX/bin | grep -c bowtie") == "0\n"


def test_the_source_of_a_bundled_library_installs_the_bundled_one(seat):
    said = seat.run("mkdir m; echo 'Name: mpi4py' > m/PKG-INFO; pip install --user ./m")
    assert "mpi4py is not built from ./m" in said
    assert "Requirement already satisfied: mpi4py" in said
