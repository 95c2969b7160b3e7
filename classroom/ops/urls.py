from django.urls import path

from classroom.ops import views

urlpatterns = [
    path("healthz", views.health, name="health"),
    path("readyz", views.readiness, name="readiness"),
    path("metrics", views.metrics, name="metrics"),
    path("status/", views.status, name="status"),
]
