from django.urls import include, path

from classroom.paths import timetable, views

in_course = [
    path("path/", views.follow_path, name="follow_path"),
    path("path/file/", views.path_file, name="path_file"),
    path("timetable/", timetable.timetable, name="timetable"),
    path("timetable/notes/", timetable.teaching_notes, name="teaching_notes"),
    path("arrange/", timetable.arrange, name="arrange"),
    path("units/new/", timetable.edit_unit, name="new_unit"),
    path("units/<int:unit_id>/", timetable.edit_unit, name="edit_unit"),
    path("units/<int:unit_id>/delete/", timetable.delete_unit, name="delete_unit"),
    path(
        "assignments/<int:assignment_id>/prerequisites/",
        timetable.prerequisites,
        name="prerequisites",
    ),
]

urlpatterns = [
    path("courses/new/", views.new_course, name="new_course"),
    path("courses/<int:course_id>/", include(in_course)),
]
