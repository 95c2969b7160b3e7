from django.urls import include, path

from classroom.lti.views import arrival, framed, manage

in_course = [
    path("", manage.course_links, name="lti_course"),
    path("<int:context_id>/sync/", manage.sync, name="lti_sync"),
    path("<int:context_id>/unlink/", manage.unlink, name="lti_unlink"),
]

urlpatterns = [
    path("lti/keys/", framed.key_set, name="lti_keys"),
    path("lti/login/", framed.login, name="lti_login"),
    path("lti/launch/", framed.launch, name="lti_launch"),
    path("lti/choose/", framed.choose, name="lti_choose"),
    path("lti/open/", framed.open_window, name="lti_open"),
    path("lti/arrive/", arrival.arrive, name="lti_arrive"),
    path("lti/enter/<int:launch_id>/", arrival.enter, name="lti_enter"),
    path("site/lms/", manage.platforms, name="lti_platforms"),
    path("site/lms/<int:platform_id>/", manage.platforms, name="lti_platform"),
    path("site/lms/<int:platform_id>/remove/", manage.remove_platform, name="lti_remove_platform"),
    path("courses/<int:course_id>/settings/lms/", include(in_course)),
]
