"""The sites that a course has had. Each is stored once, and its labs name it by its key."""

from functools import lru_cache

from django.db import models

from classroom.courses.models.course import Course
from simcore.sites.model import Site


class StoredSite(models.Model):
    """A site as it was understood. The uploaded files are not kept."""

    course = models.ForeignKey(Course, models.CASCADE, related_name="sites")
    key = models.CharField(max_length=32, db_index=True)
    packed = models.BinaryField()
    report = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["course", "key"], name="one_site_key")]


@lru_cache(maxsize=8)
def load_site(key: str) -> Site:
    return Site.decode(bytes(StoredSite.objects.filter(key=key)[0].packed))
