from django.urls import include, path

from classroom.studies import views

in_course = [
    path("", views.studies, name="studies"),
    path("<int:study_id>/", views.study, name="study"),
    path("<int:study_id>/report/", views.report, name="study_report"),
    path("<int:study_id>/table/", views.table, name="study_table"),
    path("<int:study_id>/delete/", views.delete, name="delete_study"),
]

urlpatterns = [path("courses/<int:course_id>/replays/", include(in_course))]
