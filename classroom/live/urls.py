from django.urls import include, path

from classroom.live import views

in_live = [
    path("", views.live, name="live"),
    path("helped/", views.helped, name="helped_in_course"),
    path("<int:assignment_id>/", views.dashboard, name="live_assignment"),
    path("<int:assignment_id>/inject/", views.inject, name="inject"),
    path("<int:assignment_id>/withdraw/", views.withdraw, name="withdraw_injection"),
    path("<int:assignment_id>/helped/", views.helped, name="helped"),
]

urlpatterns = [path("courses/<int:course_id>/live/", include(in_live))]
