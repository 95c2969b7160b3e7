from django.contrib import admin
from django.urls import include, path
from django.views.decorators.cache import cache_control
from django.views.i18n import JavaScriptCatalog

from classroom.accounts.access import public

catalog = cache_control(private=True, max_age=3600)(JavaScriptCatalog.as_view())
handler500 = "classroom.ops.views.server_error"

urlpatterns = [
    path("", include("classroom.signon.urls")),
    path("", include("classroom.accounts.urls")),
    path("", include("classroom.courses.urls")),
    path("", include("classroom.labs.urls")),
    path("", include("classroom.grading.urls")),
    path("", include("classroom.live.urls")),
    path("", include("classroom.authoring.urls")),
    path("", include("classroom.passing.urls")),
    path("", include("classroom.paths.urls")),
    path("", include("classroom.rosters.urls")),
    path("", include("classroom.similarity.urls")),
    path("", include("classroom.studies.urls")),
    path("", include("classroom.lti.urls")),
    path("", include("classroom.api.urls")),
    path("", include("classroom.gateway.urls")),
    path("", include("classroom.ops.urls")),
    path("admin/", admin.site.urls),
    path("translations.js", public(catalog), name="javascript-catalog"),
]
