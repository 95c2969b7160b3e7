"""Each threads/NAME.sh must print what it printed with gcc on Linux, which is in NAME.out."""

from pathlib import Path

import pytest

from simcore.lab.inputs import Interrupt
from simcore.lab.queries import DescribeRun, ListRuns
from simcore.lab.replying import reply
from simcore.units import MINUTE
from tests.launch.student import Student

CASES = sorted((Path(__file__).parent / "threads").glob("*.sh"))

WORK = r"""#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
double cells[1000];
volatile int flag;
int main(int argc, char **argv) {
    long count = 0;
    char kind = argv[1][0];
#pragma omp parallel if(kind != 'm')
    if (kind == 't' || kind == 'd') {
#pragma omp for schedule(runtime) reduction(+:count)
        for (int i = 0; i < 2000; i++)
            for (int j = 1; j < 16 * i; j++) count += i % j;
    } else if (kind == 'c') {
#pragma omp for
        for (int i = 0; i < 200000; i++)
#pragma omp critical
            count++;
    } else if (kind == 'a') {
#pragma omp for
        for (int i = 0; i < 200000; i++)
#pragma omp atomic
            cells[0] += 1;
    } else if (kind == 'm') {
        for (int i = 0; i < 3000000; i++) cells[i % 1000] = cells[i * 7 % 1000] / 2 + 1;
    } else if (omp_get_thread_num() == 1) {
        sleep(5);
        flag = 1;
    } else {
        while (!flag) {}
    }
    printf("%ld\n", count + (long)cells[0]);
}
"""
RACY = r"""#include <pthread.h>
#include <stdio.h>
long count;
void *add(void *unused) {
    for (int i = 0; i < 100000; i++)
        count++;
    return NULL;
}
int main(void) {
    pthread_t t[4];
    for (int i = 0; i < 4; i++) pthread_create(&t[i], NULL, add, NULL);
    for (int i = 0; i < 4; i++) pthread_join(t[i], NULL);
    printf("%ld\n", count);
}
"""
STUCK = r"""#include <pthread.h>
#include <unistd.h>
pthread_mutex_t locks[2];
void *take(void *first) {
    pthread_mutex_lock(&locks[(long)first]);
    usleep(1000);
    pthread_mutex_lock(&locks[!first]);
    return NULL;
}
int main(void) {
    pthread_t other;
    pthread_create(&other, NULL, take, (void *)1);
    take(NULL);
}
"""


def student_with(source, options):
    student = Student(files={"a.c": source})
    assert student.type(f"module load gcc; gcc {options} a.c") == ""
    return student


def words(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def worker():
    return student_with(WORK, "-O2 -fopenmp")


def timed(student, kind, cpus, variables=""):
    student.type(f"{variables} srun -c {cpus} ./a.out {kind}")
    assert student.runs[-1].result == "finished"
    return student.runs[-1].elapsed_ns


@pytest.mark.parametrize("script", CASES, ids=lambda path: path.stem)
def test_a_correct_program_prints_what_it_does_on_linux_and_has_no_race(script):
    student = Student(files={"case.sh": script.read_text()})
    assert student.type("module load gcc; bash case.sh") == script.with_suffix(".out").read_text()
    assert {(run.races_checked, run.races) for run in student.runs} == {(True, ())}


def test_the_schedule_decides_how_a_triangular_loop_scales(worker):
    serial = timed(worker, "triangle", 1)
    assert 4 < serial / timed(worker, "triangle", 8, "OMP_SCHEDULE=static") < 4.5
    assert 7 < serial / timed(worker, "triangle", 8, "OMP_SCHEDULE=dynamic") < 8.2
    assert worker.runs[-1].threads == 8


def test_more_threads_than_cpus_gain_nothing(worker):
    fitting = timed(worker, "triangle", 2)
    assert timed(worker, "triangle", 2, "OMP_NUM_THREADS=16") > 0.97 * fitting


@pytest.mark.parametrize("kind", ["critical", "atomic"])
def test_contention_is_slower_than_one_thread(worker, kind):
    assert timed(worker, kind, 8) > 2 * timed(worker, kind, 1)


def test_a_spinning_thread_goes_on_soon_after_its_flag_is_set(worker):
    assert 5e9 < timed(worker, "spin", 2) < 5.01e9


def test_watching_for_races_takes_no_simulated_time(worker):
    plain = student_with(WORK.replace("omp_get_thread_num()", "1"), "-O2")
    assert timed(worker, "memory", 1) == pytest.approx(timed(plain, "memory", 1), rel=0.15)


def test_the_panel_shows_who_waited_and_the_speed_up(worker):
    for cpus in (1, 4):
        timed(worker, "drawn", cpus, "OMP_SCHEDULE=static")
    latest = reply(worker.lab, ListRuns()).runs[0]
    detail = reply(worker.lab, DescribeRun(latest.id))
    shares = [lane.computing / latest.elapsed_ns for lane in detail.activity.lanes]
    assert shares == pytest.approx([1 / 7, 3 / 7, 5 / 7, 1], abs=0.05)
    assert [(each.size, round(each.speed_up, 1)) for each in detail.speed_ups] == [(1, 1), (4, 2.3)]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_racy_counter_loses_updates_and_why_names_its_line(level):
    student = student_with(RACY, level)
    before = student.lab.copy()
    count = student.type("./a.out")
    assert 0 < int(count) < 400_000
    student.lab = before
    assert student.type("./a.out") == count
    assert "a.out has a data race: thread" in words(student.type("why"))
    student.submit("-c 4", "./a.out")
    assert words(student.type("why")).count("a.c:") == 2
    assert {race.second.place for race in student.runs[-1].races} == {"a.c:6"}


def test_a_deadlock_hangs_and_why_names_its_threads():
    student = student_with(STUCK, "")
    report = (
        "The main thread waits at a.c:7 in pthread_mutex_lock, for a lock that thread 1 holds. "
        "Thread 1 waits at a.c:7 in pthread_mutex_lock, for a lock that the main thread holds."
    )
    student.start("./a.out")
    student.skip(MINUTE)
    student.send(Interrupt())
    assert student.type("echo $?") == "130\n"
    assert report in words(student.type("why"))
    student.type("sbatch -t 5 --wrap ./a.out; sleep 120")
    assert report in words(student.type("why"))
    student.finish_jobs()
    assert words(student.type("why")).count("TIMEOUT") == 1
    assert report in words(student.type("why"))
