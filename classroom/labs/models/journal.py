"""What a lab's state is rebuilt from: its latest checkpoint and the steps after it."""

from django.db import models

from classroom.labs.models.labs import Lab


class Step(models.Model):
    """One input and what came of it.

    The key doubles as the lab's lock: of two workers that both try to write the next number, one
    fails, reloads and starts again.
    """

    pk = models.CompositePrimaryKey("lab", "number")
    lab = models.ForeignKey(Lab, models.CASCADE, related_name="steps", db_index=False)
    number = models.PositiveIntegerField()
    attempt = models.PositiveIntegerField()
    received_at = models.DateTimeField()
    sender = models.BigIntegerField(null=True, blank=True)
    seq = models.BigIntegerField(null=True, blank=True)
    now = models.BigIntegerField()
    speed = models.PositiveSmallIntegerField()
    is_command = models.BooleanField()
    is_visible = models.BooleanField()
    inputs = models.BinaryField()
    events = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["lab", "sender", "seq"],
                condition=models.Q(sender__isnull=False),
                name="each_input_once",
            )
        ]

    def __str__(self) -> str:
        return f"step {self.number} of lab {self.lab_id}"


class Checkpoint(models.Model):
    """The state after step `number`. Unless it is `kept` for rewinds, the next replaces it."""

    pk = models.CompositePrimaryKey("lab", "number")
    lab = models.ForeignKey(Lab, models.CASCADE, related_name="checkpoints", db_index=False)
    number = models.PositiveIntegerField()
    kept = models.BooleanField()
    state = models.BinaryField()

    def __str__(self) -> str:
        return f"checkpoint {self.number} of lab {self.lab_id}"


class Blob(models.Model):
    pk = models.CompositePrimaryKey("lab", "key")
    lab = models.ForeignKey(Lab, models.CASCADE, related_name="blobs", db_index=False)
    key = models.CharField(max_length=64)
    data = models.BinaryField()

    def __str__(self) -> str:
        return self.key
