from django.urls import URLPattern, URLResolver, include, path

from classroom.grading.views import (
    ending,
    exports,
    gradebook,
    hand_in,
    marking,
    overview,
    regrade,
    students,
)

in_assignment = [
    path("", gradebook.assignment, name="assignment"),
    path("students/<int:student_id>/", gradebook.student_work, name="student_work"),
    path("students/<int:student_id>/attempt/", gradebook.grant_attempt, name="grant_attempt"),
    path("extend/", gradebook.extend, name="extend"),
    path("regrade/", regrade.choose_version, name="choose_version"),
    path("regrade/<int:regrade_id>/", regrade.regrade, name="regrade"),
    path("grade/", students.my_grade, name="my_grade"),
    path("hand-in/", hand_in.hand_in, name="hand_in"),
    path("marking/", marking.queue, name="marking_queue"),
    path("marking/<int:hand_in_id>/", marking.mark, name="mark_hand_in"),
    path("hint/", students.hint, name="hint"),
    path("ending/", ending.ending, name="ending"),
    path("help/", students.ask_for_help, name="ask_for_help"),
    path("leaderboard/", students.ranking, name="leaderboard"),
]

in_course: list[URLPattern | URLResolver] = [
    path("", overview.course, name="course"),
    path("grades/", gradebook.gradebook, name="gradebook"),
    path("grades/export/", exports.export, name="export_grades"),
    path("grades.csv", exports.grades_csv, name="grades_csv"),
    path("jobs.csv", exports.jobs_csv, name="jobs_csv"),
    path("assignments/<int:assignment_id>/", include(in_assignment)),
]

urlpatterns = [
    path("", overview.home, name="home"),
    path("courses/<int:course_id>/", include(in_course)),
]
