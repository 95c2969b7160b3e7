from django.urls import include, path

from classroom.courses import views

in_course = [
    path("settings/", views.course_settings, name="course_settings"),
    path("settings/cluster/", views.sandbox_cluster, name="sandbox_cluster"),
    path("archive/", views.archive, name="archive_course"),
    path("copy/", views.copy_course, name="copy_course"),
    path("audit/", views.audit_trail, name="audit_trail"),
    path("assignments/<int:assignment_id>/edit/", views.edit_assignment, name="edit_assignment"),
    path(
        "assignments/<int:assignment_id>/delete/", views.delete_assignment, name="delete_assignment"
    ),
]

urlpatterns = [path("courses/<int:course_id>/", include(in_course))]
