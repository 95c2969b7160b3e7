import re

from django.urls import path

from classroom.api import views
from classroom.api.endpoints import (  # noqa: F401
    assignments,
    authoring,
    grades,
    injections,
    passing,
    roster,
    sites,
)
from classroom.api.openapi import ROOT
from classroom.api.routing import OPERATIONS, view_for

urlpatterns = [
    path("api/", views.api_reference, name="api_reference"),
    path(f"{ROOT}openapi.json", views.api_document, name="api_document"),
    *(
        path(ROOT + re.sub(r"\{(\w+)\}", r"<int:\1>", each), view_for(each))
        for each in dict.fromkeys(operation.path for operation in OPERATIONS)
    ),
    path("courses/<int:course_id>/tokens/", views.tokens, name="api_tokens"),
    path(
        "courses/<int:course_id>/tokens/<int:token_id>/revoke/",
        views.revoke_token,
        name="revoke_token",
    ),
]
