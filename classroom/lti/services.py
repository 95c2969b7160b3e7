"""Calling an LMS's services, with an access token that it gives for a signed request."""

import re
from collections.abc import Iterator
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import msgspec
import requests
from django.utils.translation import gettext as _

from classroom.lib.addresses import is_secure
from classroom.lti import keys
from classroom.lti.claims import CORE
from classroom.lti.models import Context
from classroom.signon.external_accounts import plain_name

TIMEOUT_SECONDS = 10
MAX_PAGES = 2000
USER_AGENT = {"User-Agent": "batchlab"}

T = TypeVar("T")


class LmsError(Exception):
    """`is_outage` means that other requests would fail just now too."""

    def __init__(self, message: str, *, is_outage: bool = True) -> None:
        super().__init__(message)
        self.is_outage = is_outage


class _Grant(msgspec.Struct):
    access_token: str


class LmsClient:
    def __init__(self, context: Context, scope: str) -> None:
        self._context, self._scope = context, scope
        self._http = requests.Session()
        self._http.headers.update(USER_AGENT)
        self._token = ""

    def close(self) -> None:
        self._http.close()

    def post(self, url: str, content_type: str, body: dict[str, Any]) -> None:
        self._call("POST", url, {"Content-Type": content_type}, data=msgspec.json.encode(body))

    def pages(self, url: str, content_type: str, shape: type[T]) -> Iterator[T]:
        origin, seen = urlsplit(url)[:2], {url}
        while True:
            response = self._call("GET", url, {"Accept": content_type})
            yield _decoded(response, shape)
            if (following := _next_page(response)) is None:
                return
            url = urljoin(url, following)
            if urlsplit(url)[:2] != origin or url in seen or len(seen) >= MAX_PAGES:
                raise LmsError(_("The LMS’s pages lead to another site, or never end."))
            seen.add(url)

    def _call(
        self, method: str, url: str, headers: dict[str, str], **options: Any
    ) -> requests.Response:
        self._token = self._token or self._fetch_token()
        headers = {**headers, "Authorization": f"Bearer {self._token}"}
        return self._request(method, url, headers=headers, **options)

    def _fetch_token(self) -> str:
        platform = self._context.platform
        claims = {
            "iss": platform.client_id,
            "sub": platform.client_id,
            "aud": platform.audience or platform.token_url,
            f"{CORE}deployment_id": self._context.deployment_id,
        }
        form = {
            "grant_type": "client_credentials",
            "client_assertion_type": "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
            "client_assertion": keys.sign(claims),
            "scope": self._scope,
        }
        try:
            response = self._request("POST", platform.token_url, data=form)
        except LmsError as error:
            raise LmsError(_("No access token: %s") % error) from None
        return _decoded(response, _Grant).access_token

    def _request(self, method: str, url: str, **options: Any) -> requests.Response:
        if not is_secure(url):
            raise LmsError(_("The LMS gave an address without https."))
        try:
            response = self._http.request(
                method, url, timeout=TIMEOUT_SECONDS, allow_redirects=False, **options
            )
        except requests.RequestException as error:
            raise LmsError(_("The LMS cannot be reached (%s).") % type(error).__name__) from None
        status = response.status_code
        if status >= 300:
            answer = f"{status} {plain_name(response.text[:1000])}".strip()
            busy = status >= 500 or status in (401, 429)
            raise LmsError(_("The LMS answered: %s") % answer, is_outage=busy)
        return response


def _next_page(response: requests.Response) -> str | None:
    """As RFC 8288 spells it. `response.links` misses some spellings, and so would drop students."""
    for url, parameters in re.findall(r"<([^>]*)>([^<]*)", response.headers.get("Link", "")):
        relations = re.search(r';\s*rel\s*=\s*"?([^";,]*)', parameters.lower())
        if relations and "next" in relations[1].split():
            return str(url)
    return None


def _decoded(response: requests.Response, shape: type[T]) -> T:
    try:
        return msgspec.json.decode(response.content, type=shape)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise LmsError(_("The LMS’s answer is not as LTI says: %s") % error) from None
