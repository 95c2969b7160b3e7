import pytest


@pytest.fixture
def mounted(regular):
    assert regular.type("mkdir work; sshfs student@login1:/scratch/student work") == ""
    return regular


def test_both_sides_see_one_folder_as_the_clusters_user(mounted):
    mounted.type("cp -r data work; chmod 600 work/data/a.txt; echo two >> work/data/a.txt")
    assert mounted.type("ssh student@login1 'cd $SCRATCH; stat -c %U data; cat data/*'") == (
        "student\none\ntwo\n"
    )
    assert mounted.type("mv work/data/a.txt b; ls work/data work/..") == (
        "work/..:\nb  \x1b[01;34mdata\x1b[0m  \x1b[01;34mwork\x1b[0m\n\nwork/data:\n"
    )


def test_df_shows_the_quota_on_the_cluster(mounted):
    assert mounted.type("df -Th work | tail -n 1").split()[1:3] == ["fuse.sshfs", "1.0T"]


def test_a_mount_is_busy_until_it_is_left_and_ended(mounted):
    assert "busy" in mounted.type("rmdir work")
    assert "busy" in mounted.type("touch work/a; cd work; fusermount -u ~/work")
    assert mounted.type("cd; fusermount -u work; ls work") == ""
    assert "not mounted" in mounted.type("umount work")


def test_a_mount_gives_no_more_rights_than_a_login(regular):
    assert "Permission denied" in regular.type("mkdir m; sshfs student@login1:/root m")
    assert "Permission denied" in regular.type("sshfs student@login1:/etc m; touch m/new")
    assert "no write access" in regular.type("sshfs student@login1: /opt")


def test_nothing_is_written_to_a_folder_that_has_gone(regular):
    regular.type("mkdir m; ssh student@login1 mkdir d; sshfs student@login1:d m")
    assert "No such file" in regular.type("ssh student@login1 rmdir d; touch m/a")


def test_the_password_is_asked_for(newcomer):
    newcomer.type("mkdir m; sshfs -o reconnect student@login1: m", "yes", "practice")
    assert newcomer.type("ls m/.bashrc") == "m/.bashrc\n"


def test_the_laptop_has_mpich_which_starts_any_number_of_ranks(regular):
    assert regular.type("mpiexec --version | head -n 1; mpirun -n 20 hostname | wc -l") == (
        "HYDRA build details:\n20\n"
    )
