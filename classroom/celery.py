"""The Celery application."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "classroom.settings")

app = Celery("batchlab")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
