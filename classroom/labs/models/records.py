"""Rows that exports and dashboards query, written with the step that caused them."""

from django.db import models

from classroom.labs.models.labs import Attempt


class JobRecord(models.Model):
    """The latest JobChanged event of one of the student's jobs. Times are simulated."""

    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="jobs", db_index=False)
    job_id = models.BigIntegerField()
    label = models.TextField()
    name = models.TextField()
    state = models.TextField()
    partition = models.TextField()
    nodes = models.BigIntegerField()
    cpus = models.BigIntegerField()
    time_limit = models.BigIntegerField(null=True, blank=True)
    submit = models.BigIntegerField()
    start = models.BigIntegerField(null=True, blank=True)
    end = models.BigIntegerField(null=True, blank=True)
    exit_code = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["attempt", "job_id"], name="one_row_a_job")]

    def __str__(self) -> str:
        return self.label


class MistakeRecord(models.Model):
    attempt = models.ForeignKey(Attempt, models.CASCADE, related_name="mistakes")
    kind = models.CharField(max_length=32)
    summary = models.CharField(max_length=300)
    made_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.summary
