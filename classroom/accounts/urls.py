from django.urls import include, path

from classroom.accounts import views
from classroom.accounts.demo_links import demo_sign_in

urlpatterns = [
    path("accounts/password/reset/", views.forgot_password),
    path("accounts/", include("allauth.urls")),
    path("invitation/<slug:token>/", views.invitation, name="invitation"),
    path("demo/<token>/", demo_sign_in, name="demo_sign_in"),
    path("site/people/", views.site_people, name="site_people"),
    path(
        "site/invitations/<int:invitation_id>/revoke/",
        views.revoke_invitation,
        name="revoke_invitation",
    ),
]
