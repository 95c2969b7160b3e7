from django.urls import include, path

from classroom.passing import views

in_course = [
    path("", views.passing, name="passing"),
    path("rule/", views.edit_rule, name="passing_rule"),
    path("rule/remove/", views.remove_rule, name="remove_passing_rule"),
    path("passed.csv", views.passed_csv, name="passed_csv"),
    path("students/<int:student_id>/", views.withdraw, name="withdraw_certificate"),
]

urlpatterns = [
    path("courses/<int:course_id>/passing/", include(in_course)),
    path("certificates/<str:token>/", views.certificate, name="certificate"),
]
