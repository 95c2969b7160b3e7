import logging

from allauth.socialaccount.providers.openid_connect import views as allauth_views
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from requests import RequestException

from classroom.accounts.access import public

logger = logging.getLogger(__name__)


@public
def start_sign_on(request: HttpRequest) -> HttpResponse:
    try:
        response: HttpResponse = allauth_views.login(request, "campus")
    except RequestException as error:
        logger.warning("Campus sign-on failed: %s", error)
        return render(request, "socialaccount/authentication_error.html", status=502)
    if not isinstance(response, HttpResponseRedirect):
        return response
    # The content security policy lets no form lead off the site, not even by a redirect.
    onward = render(request, "signon/onward.html", {"url": response.url})
    onward["Refresh"] = f"0; url={response.url}"
    return onward
