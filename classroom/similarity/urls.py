from django.urls import path

from classroom.similarity import views

_ROOT = "courses/<int:course_id>/assignments/<int:assignment_id>/similar/"

urlpatterns = [
    path(_ROOT, views.pairs, name="similar_pairs"),
    path(f"{_ROOT}<int:pair_id>/", views.pair, name="similar_pair"),
]
