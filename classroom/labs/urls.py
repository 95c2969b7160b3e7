from django.urls import include, path

from classroom.labs import downloads, start_page, views

in_course = [
    path("assignments/<int:assignment_id>/lab/", views.lab, name="lab"),
    path("assignments/<int:assignment_id>/start/", start_page.start, name="start"),
    path("assignments/<int:assignment_id>/finish/", start_page.finish, name="finish"),
    path("labs/<int:lab_id>/", views.watch, name="watch"),
    path("labs/<int:lab_id>/files/", downloads.file, name="lab_files"),
    path("labs/<int:lab_id>/transcript/", downloads.transcript, name="lab_transcript"),
    path("attempts/<int:attempt_id>/", views.replay, name="replay"),
    path("attempts/<int:attempt_id>/steps/", views.replay_steps, name="replay_steps"),
]
urlpatterns = [path("courses/<int:course_id>/", include(in_course))]
