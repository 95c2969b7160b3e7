from django.db import models


class Installation(models.Model):
    """One row: the fingerprint of the simulator that has written the labs' journals."""

    simulator = models.CharField(max_length=64)

    def __str__(self) -> str:
        return self.simulator
