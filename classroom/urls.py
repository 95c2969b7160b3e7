from django.conf import settings
from django.contrib import admin
from django.urls import include, path
from django.views.decorators.cache import cache_control
from django.views.i18n import JavaScriptCatalog

from classroom.accounts.access import public

catalog = cache_control(private=True, max_age=3600)(JavaScriptCatalog.as_view())

urlpatterns = [
    *(
        path("", include(f"classroom.{name}.urls"))
        for name in (
            "accounts",
            "courses",
            "labs",
            "grading",
            "live",
            "authoring",
            "rosters",
            "ops",
        )
        if (settings.BASE_DIR / name / "urls.py").exists()
    ),
    path("admin/", admin.site.urls),
    path("translations.js", public(catalog), name="javascript-catalog"),
]
