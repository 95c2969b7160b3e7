"""Launching MPI programs, their failures, and what their messages cost."""

import pytest

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import finish, printed, type_lines
from simcore.lab.inputs import SaveFile
from simcore.lab.setup import Setup, create_lab
from simcore.sandbox import shared_sandbox
from simcore.sandbox.toolchain.sends import with_queued_sends

SOURCE = b"""#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define IS(word) !strcmp(argv[1], word)
#define W MPI_COMM_WORLD
int main(int argc, char **argv) {
    int rank, size, sum, n = argc > 2 ? atoi(argv[2]) : 0;
    char *data = malloc(n + 1), host[MPI_MAX_PROCESSOR_NAME];
    if (IS("early")) puts("early"), fflush(stdout), sleep(20);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(W, &rank), MPI_Comm_size(W, &size), MPI_Get_processor_name(host, &sum);
    if (rank == 1 && IS("abort")) MPI_Abort(W, 17);
    if (rank == 1 && IS("leave")) return 0;
    if (rank == 0 && IS("crash")) abort();
    if (IS("sleep")) sleep(100);
    if (IS("swap")) MPI_Send(data, n, MPI_CHAR, 1 - rank, 5, W);
    if (IS("swap")) MPI_Recv(data, n, MPI_CHAR, 1 - rank, 5, W, MPI_STATUS_IGNORE);
    if (IS("deal")) {
        double start = MPI_Wtime();
        for (int i = 0; i < 100 && !rank; i++) MPI_Send(data, n, MPI_CHAR, 1, 0, W);
        for (int i = 0; i < 100 && rank; i++) MPI_Recv(data, n, MPI_CHAR, 0, 0, W, 0);
        if (!rank) printf("%f\\n", 1e6 * (MPI_Wtime() - start));
        return MPI_Finalize();
    }
    if (IS("time")) {
        double start = MPI_Wtime();
        if (rank < size / 2) MPI_Send(data, n, MPI_CHAR, rank + size / 2, 0, W);
        else MPI_Recv(data, n, MPI_CHAR, rank - size / 2, 0, W, MPI_STATUS_IGNORE);
        if (rank == size - 1) printf("%f\\n", 1e6 * (MPI_Wtime() - start));
        return MPI_Finalize();
    }
    if (IS("root")) {
        MPI_Barrier(W);
        double start = MPI_Wtime();
        for (int i = 1; i <= 4; i++) MPI_Bcast(data, n, MPI_CHAR, i % size * !!argv[3], W);
        MPI_Barrier(W);
        if (!rank) printf("%f\\n", 1e6 * (MPI_Wtime() - start));
        return MPI_Finalize();
    }
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, W);
    if (rank == size - 1) printf("%d ranks, sum %d, last on %s\\n", size, sum, host);
    return MPI_Finalize();
}
"""


@pytest.fixture(scope="module")
def compiled():
    lab, _ = create_lab(Setup(builtin_cluster("campus")))
    finish(lab, SaveFile("p.c", SOURCE))
    assert printed(type_lines(lab, "module load gcc openmpi; mpicc -o p p.c")) == ""
    return lab


@pytest.fixture
def run(compiled):
    labs = [compiled]

    def run(line):
        labs.append(labs.pop().copy())
        return printed(type_lines(labs[0], line))

    return run


def test_a_program_without_a_launcher_is_one_rank(run):
    assert run("./p sum") == "1 ranks, sum 0, last on login1\n"


def test_ranks_behind_a_script_join_and_do_nothing_twice(run):
    script = "sleep $((SLURM_PROCID * 5)); ./p early; echo after"
    lines = run(f"srun -Q -n3 bash -c '{script}'").splitlines()
    assert sorted(line[:14] for line in lines) == ["3 ranks, sum 3", *["after"] * 3, *["early"] * 3]
    assert run("sacct -nX -o elapsed").split() == ["00:00:30"]


@pytest.mark.parametrize("option", ["-f hosts", "-machinefile hosts", "-host localhost:3"])
def test_a_host_file_gives_the_slots(run, option):
    run("printf '# mine\\r\\nlogin1 slots=2\\r\\nlocalhost\\r\\n' > hosts")
    assert run(f"mpiexec {option} ./p sum") == "3 ranks, sum 3, last on login1\n"


def test_a_host_outside_the_allocation_is_refused(run):
    assert "elsewhere is not in the present allocation" in run("mpirun -host elsewhere ./p sum")


@pytest.mark.parametrize(
    ("line", "words", "status"),
    [
        ("mpirun -n 3 ./p abort", "MPI_ABORT was invoked on rank 1", 17),
        ("mpirun -n 3 ./p leave", "process rank 1 with PID", 1),
        ("mpirun -n 3 ./p crash", "exited on signal 6", 134),
        ("mpirun -n 3 ./p swap 1", "MPI_ERR_RANK: invalid rank", 6),
        ("mpirun -n 2 bash -c '((OMPI_COMM_WORLD_RANK)) || ./p sum'", "exiting improperly", 1),
        ("srun -n 3 ./p abort", "task 1: Exited with exit code 17", 137),
        ("srun -n 3 ./p crash", "task 0: Aborted", 137),
    ],
)
def test_one_failed_rank_ends_all(run, line, words, status):
    output = run(f"{line}; echo status $?")
    assert words in output
    assert output.endswith(f"status {status}\n")


def test_only_large_sends_deadlock_and_why_names_them(run):
    assert run("mpirun -n 2 ./p swap 8000").startswith("2 ranks")
    assert "DUE TO TIME LIMIT" in run("srun -t 2 -n 2 ./p swap 800000")
    said = " ".join(run("why").split())
    assert "Rank 0 waits at p.c:18 in MPI_Send, sending 800000 bytes to rank 1 with tag 5" in said


def test_a_launch_survives_the_loss_of_its_sandbox(run):
    run("sbatch -o out -n 4 --wrap 'srun ./p sleep; srun ./p sleep'; sleep 50")
    shared_sandbox().close()
    assert run("sleep 200; cut -c-14 out") == "4 ranks, sum 6\n" * 2


def test_scancel_ends_every_rank(run):
    run("job=$(sbatch --parsable -n 4 --wrap 'srun ./p sleep'); sleep 50; scancel $job; sleep 5")
    assert run("squeue -h --me; sacct -nX -o state%9").split() == ["CANCELLE+"]


@pytest.mark.parametrize(
    ("shape", "size", "microseconds"),
    [
        ("-N1 -n2", 0, 0.5),
        ("-N2 -n2", 0, 2.2),
        ("-N1 -n2", 1_000_000, 100),
        ("-N2 -n2", 1_000_000, 82),
        ("-N2 --ntasks-per-node=4", 1_000_000, 322),
        ("-N1 -n32", 1_000_000, 200),
    ],
)
def test_messages_pay_latency_and_share_bandwidth(run, shape, size, microseconds):
    measured = float(run(f"srun -Q --mem-per-cpu=100M {shape} ./p time {size}"))
    assert measured == pytest.approx(microseconds, rel=0.02, abs=0.15)


def test_a_send_costs_its_rank_the_overhead_and_no_more(run):
    assert float(run("srun -Q -n2 ./p deal 8")) == pytest.approx(100 * 0.1, rel=0.15)


def test_a_long_broadcast_from_other_roots_takes_what_it_does_in_smpi(run):
    assert float(run("srun -Q -n4 ./p root 600000 turning")) == pytest.approx(281, rel=0.1)


EXCHANGE = b"""#include <mpi.h>
#include <stdio.h>
int main(void) {
    int rank, got;
    MPI_Request requests[2];
    MPI_Init(0, 0), MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double start = MPI_Wtime();
    MPI_Isend(&rank, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, requests);
    MPI_Irecv(&got, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, requests + 1);
#ifdef BUSY
    for (volatile int i = 0; i < 1000000 * !rank; i++) {}
#endif
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    if (rank) printf("%d %f", got, 1e6 * (MPI_Wtime() - start));
    return MPI_Finalize();
}
"""


@pytest.mark.parametrize("option", ["", "-DBUSY"])
def test_a_send_leaves_at_once_whatever_follows_it(option):
    lab, _ = create_lab(Setup(builtin_cluster("campus"), files={"a.c": EXCHANGE}))
    line = f"module load gcc openmpi; mpicc -O2 {option} a.c; srun -Q -N2 ./a.out"
    got, microseconds = printed(type_lines(lab, line)).split()
    assert (got, float(microseconds)) == ("0", pytest.approx(2.3, abs=0.2))
    binary = lab.files.read("a.out")
    assert (with_queued_sends(binary) == binary) == bool(option)
