"""A student at the terminal of a lab that has the shipped applications in its home folder."""

from simcore.cluster.conf.builtin import builtin_cluster
from simcore.lab.driving import finish, printed, skip_until_jobs_end, type_lines
from simcore.lab.inputs import AdvanceTo, Line
from simcore.lab.setup import Setup, create_lab
from simcore.programs.catalogue import builtin_applications, with_parameters


class Student:
    def __init__(self, cluster="campus", files=None, applications=(), operator=False, **parameters):
        programs = {
            name: with_parameters(app, parameters.get(name, {}))
            for name, app in builtin_applications().items()
        }
        programs |= {app.name: app for app in applications}
        contents = {path: text.encode() for path, text in (files or {}).items()}
        self.lab, self.events = create_lab(
            Setup(builtin_cluster(cluster), files=contents, programs=programs, operator=operator)
        )

    def _seen(self, events):
        self.events += events
        return printed(events)

    def type(self, text):
        """Type lines, and skip the clock whenever one waits."""
        return self._seen(type_lines(self.lab, text))

    def start(self, line):
        """Type a line and leave the clock alone."""
        return self.send(Line(line))

    def send(self, input):
        return self._seen(finish(self.lab, input))

    def skip(self, span):
        return self.send(AdvanceTo(self.lab.now + span))

    def submit(self, options, script):
        """Run a job to its end, and return its output."""
        job = self.type(f"sbatch --parsable {options} --wrap '{script}'").strip()
        self.finish_jobs()
        return self.type(f"cat slurm-{job}.out")

    def finish_jobs(self):
        self._seen(skip_until_jobs_end(self.lab))

    def job(self, job_id):
        return self.lab.world.controller.job(job_id)

    def steps(self, job_id):
        return self.lab.world.executor.steps(job_id)

    @property
    def runs(self):
        return self.lab.world.programs.runs()
