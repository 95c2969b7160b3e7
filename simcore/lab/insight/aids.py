"""The explanations that a student can ask for, unless the exercise has switched them off."""

from msgspec.structs import replace

from simcore.advice import Diagnosis, Explanation
from simcore.errors import InputError
from simcore.lab.insight.replies import Marks
from simcore.lab.lab import Lab
from simcore.lab.queries import Aid

_MAX_MARKS = 100


def require(lab: Lab, aid: Aid) -> None:
    if aid in lab.hidden:
        raise InputError("This exercise has switched that off: working it out is the task.")


def explain(lab: Lab, job_id: int) -> Explanation:
    require(lab, "why")
    if (job := lab.world.controller.job(job_id)) is None:
        raise InputError(f"There is no job {job_id}.")
    found = lab.world.front_end.explain(job, lab.session.user)
    if not job.nodes or job.user != lab.session.user or "diagnosis" in lab.hidden:
        return found
    runs = (run for run in lab.world.programs.runs() if run.job == job.id and run.deadlock)
    stuck = [run.deadlock_report for run in runs if run.restart == job.restarts]
    return replace(found, sentences=[*found.sentences, *stuck[-1:]])


def latest_fault(lab: Lab) -> str:
    """Report the fault of the student's latest program, if it was run after their last job."""
    world, user = lab.world, lab.session.user
    run = next((each for each in reversed(world.programs.runs()) if each.user == user), None)
    if run is None or not run.fault_report or not (run.job is None or run.interactive):
        return ""
    job = next(reversed(world.controller.history(users=[user])), None)
    if job and job.id != run.job and job.submit >= run.start:
        return ""
    require(lab, "diagnosis")
    return run.fault_report


def diagnose(lab: Lab, job_id: int) -> Diagnosis:
    require(lab, "diagnosis")
    world = lab.world
    job = world.controller.job(job_id)
    if job is None or job.user != lab.session.user or not job.finished:
        raise InputError(f"Job {job_id} is not a finished job of yours.")
    runs = [run for run in world.programs.runs() if run.job == job.id]
    return world.front_end.diagnose(world.executor, job, runs)


def lint(lab: Lab, script: str) -> Marks:
    require(lab, "lint")
    return Marks(lab.world.front_end.lint(script)[:_MAX_MARKS])
