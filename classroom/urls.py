from django.conf import settings
from django.contrib import admin
from django.urls import include, path

urlpatterns = [
    path("admin/", admin.site.urls),
    *(
        path("", include(f"classroom.{name}.urls"))
        for name in ("accounts", "courses", "labs", "grading", "live", "ops")
        if (settings.BASE_DIR / name / "urls.py").exists()
    ),
]
