"""Pairs of students whose commands or code are nearly the same."""

import random

from classroom.authoring.library import save_version
from classroom.similarity.matching import Given, Text, near_pairs
from classroom.similarity.models import Pair
from simcore.lab.inputs import SaveFile
from tests.teaching.classes import exercise_files

SCRIPT = [
    "for n in 1 2 4; do sbatch -Q -J one -n $n --wrap 'srun hostname | sort'; done",
    "id=$(sbatch --parsable -J two --mem=2G --wrap 'echo <b>'); scontrol show job $id | grep Mem",
]
DISGUISED = [
    "for size in 2 3 8;  do sbatch -Q -J one -n $size --wrap 'srun hostname | sort'; done # mine",
    "ls",
    "j=$(sbatch --parsable -J two --mem=5G --wrap 'echo <b>'); scontrol show job ${j} | grep Mem",
]
CODE = """double mean(double *values, int count) {
    double total = 0;
    for (int i = 0; i < count; i++) total += values[i];
    return count ? total / count : 0;
}"""
RENAMED = """/* My own
work. */
double mean(double* a,int n)
{
  double s=0.0; // the sum
  for(int k=0;k<n;k++)
    s+=a[k];
  return n?s/n:0;
}"""
OTHER_CODE = """double mean(double *v, int n) {
    double m = 0; int seen = 0;
    while (seen != n) { m = m + (*v++ - m) / ++seen; }
    return m;
}"""


def pairs_after(school, **work):
    for name, actions in work.items():
        school.type(school.add(name), *actions)
    school.post("similar_pairs", school.assignment, by=school.ta)
    return {
        (pair.kind, *sorted([pair.first.membership.name, pair.second.membership.name]))
        for pair in Pair.objects.all()
    }


def test_disguised_commands_are_paired_and_shown(school):
    own = ["sbatch -J one --time=5 --output=a.txt --wrap true; squeue --me --long; sacct -X -n"]
    found = pairs_after(school, ada=SCRIPT, ben=DISGUISED, cy=own, dee=["ls"], eve=["ls"])
    assert found == {("commands", "ada", "ben")}
    page = school.get("similar_pair", school.assignment, Pair.objects.get()).text
    assert all(text in page for text in ("<mark>for size", "\nls\n", "&lt;b&gt;"))


def test_renamed_and_reformatted_code_is_paired(school):
    codes = {"ada": CODE, "ben": RENAMED, "cy": OTHER_CODE}
    work = {name: [SaveFile(f"{name}.c", code.encode())] for name, code in codes.items()}
    assert pairs_after(school, **work) == {("files", "ada", "ben")}


def test_what_the_exercise_gives_is_no_match(school):
    files = exercise_files() | {"files/mean.c": CODE.encode()}
    files["lesson.md"] = "\n".join(["```bash", *SCRIPT, "```"]).encode()
    school.change(version=save_version("given", files, school.instructor))
    work = [*SCRIPT, "sleep 60; cp mean.c copy.c"]
    assert pairs_after(school, ada=work, ben=work) == set()


def test_every_member_of_a_ring_is_in_a_pair_unless_most_of_the_class_is_in_it():
    draw = random.Random(1)
    shared = Given([]).fingerprint([Text("", "\n".join(SCRIPT))])

    def paired(ring):
        noise = [{draw.random() for _ in range(8 if n < ring else 60)} for n in range(200)]
        prints = {n: noise[n] | (shared if n < ring else set()) for n in range(200)}
        return {key for match in near_pairs(prints) for key in match[:2]}

    assert paired(60) == set(range(60))
    assert paired(150) == set()
