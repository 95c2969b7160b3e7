from django.urls import include, path

from classroom.labs import views

in_course = [
    path("assignments/<int:assignment_id>/lab/", views.lab, name="lab"),
    path("labs/<int:lab_id>/", views.watch, name="watch"),
    path("attempts/<int:attempt_id>/", views.replay, name="replay"),
    path("attempts/<int:attempt_id>/steps/", views.replay_steps, name="replay_steps"),
]
urlpatterns = [path("courses/<int:course_id>/", include(in_course))]
