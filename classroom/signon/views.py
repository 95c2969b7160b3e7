import logging
from collections.abc import Callable

import msgspec
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.base import ProviderException
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView, OAuth2LoginView
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from jwt import PyJWTError
from requests import RequestException

from classroom.accounts.access import public
from classroom.signon.openid import CodeFlow

logger = logging.getLogger(__name__)


def _step(
    request: HttpRequest, view_for: Callable[..., Callable[..., HttpResponse]]
) -> HttpResponse:
    try:
        return view_for(CodeFlow(request, "campus"))(request)
    except SocialApp.DoesNotExist:
        raise Http404 from None
    except (RequestException, ProviderException, PyJWTError, msgspec.ValidationError) as error:
        logger.warning("Campus sign-on failed: %s", error)
        return render(request, "socialaccount/authentication_error.html", status=502)


@public
def start_sign_on(request: HttpRequest) -> HttpResponse:
    response = _step(request, OAuth2LoginView.adapter_view)
    if not isinstance(response, HttpResponseRedirect):
        return response
    # The content security policy lets no form lead off the site, not even by a redirect.
    onward = render(request, "signon/onward.html", {"url": response.url})
    onward["Refresh"] = f"0; url={response.url}"
    return onward


@public
def finish_sign_on(request: HttpRequest) -> HttpResponse:
    return _step(request, OAuth2CallbackView.adapter_view)
