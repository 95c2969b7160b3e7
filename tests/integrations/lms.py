"""An LTI 1.3 platform. It spells everything out itself, and checks what the tool sends."""

import json
import secrets
from datetime import datetime
from functools import cached_property
from html import escape

import jwt

from tests.integrations.web import Party, self_posting

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
SCORE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"
LEARNER = "http://purl.imsglobal.org/vocab/lis/v2/membership#Learner"
INSTRUCTOR = "http://purl.imsglobal.org/vocab/lis/v2/membership#Instructor"
ASSISTANT = "http://purl.imsglobal.org/vocab/lis/v2/membership/Instructor#TeachingAssistant"


class Lms(Party):
    product = "other"

    def __init__(self, tool):
        super().__init__()
        self.tool, self.page_size, self.next_relation = tool, 2, 'rel="next"'
        self.people, self.items, self.scores, self.item_type = {}, [], [], "1"
        # Statuses to answer with instead: by person for scores, and by page for the roster.
        self.refusals = {}
        self._launches, self._tokens, self._assertions = {}, {}, set()
        self.registration = {
            "name": "Campus LMS",
            "issuer": self.url,
            "client_id": "tool",
            "deployment_ids": "first second",
            "auth_url": f"{self.url}/auth",
            "token_url": f"{self.url}/token",
            "keys_url": f"{self.url}/keys",
        }

    def enrol(self, name, *roles, **details):
        self.people[name] = {"name": name, "roles": list(roles or [LEARNER]), **details}

    def marks(self):
        return {score["userId"]: score.get("scoreGiven") for score in self.scores}

    def link(self, name, custom=None, *, course="c1", changes=None, key=None):
        """The address at which this person launches a link with these custom parameters."""
        grades = {"scope": [SCORE], "lineitem": f"{self.url}/items/7?type={self.item_type}"}
        claims = {
            f"{CLAIM}message_type": "LtiResourceLinkRequest",
            f"{CLAIM}resource_link": {"id": "link", "description": None},
            f"{CLAIM}custom": custom,
            "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": grades if custom else None,
        }
        return self._start(name, course, claims | (changes or {}), key)

    def chooser(self, name):
        settings = {
            "deep_link_return_url": f"{self.url}/chosen",
            "accept_types": ["ltiResourceLink"],
            "accept_presentation_document_targets": ["iframe", "window"],
            "accept_multiple": True,
            "data": "opaque",
        }
        kind = {f"{CLAIM}message_type": "LtiDeepLinkingRequest"}
        return self._start(name, "c1", kind | {f"{LINKING}deep_linking_settings": settings})

    def _start(self, name, course, claims, key=None):
        person, hint = self.people[name], secrets.token_hex()
        common = {
            "aud": "tool",
            "sub": name,
            "name": person["name"],
            "email": person.get("email"),
            f"{CLAIM}version": "1.3.0",
            f"{CLAIM}deployment_id": "first",
            f"{CLAIM}target_link_uri": f"{self.tool}/lti/launch/",
            f"{CLAIM}tool_platform": {"guid": "campus", "product_family_code": self.product},
            f"{CLAIM}roles": person["roles"],
            f"{CLAIM}context": {"id": course, "title": "Parallel computing"},
            "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice": {
                "context_memberships_url": f"{self.url}/members",
                "service_versions": ["2.0"],
            },
        }
        self._launches[hint] = common | claims, key
        return f"{self.url}/start?hint={hint}"

    def on_frame(self, request):
        source = escape(request.fields["src"])
        return f'<iframe title="Tool" width="900" height="600" src="{source}"></iframe>'

    def on_start(self, request):
        fields = {
            "iss": self.url,
            "client_id": "tool",
            "login_hint": "person",
            "lti_message_hint": request.fields["hint"],
            "target_link_uri": f"{self.tool}/lti/launch/",
        }
        return self_posting(f"{self.tool}/lti/login/", fields)

    def on_auth(self, request):
        asked = request.fields
        expected = {
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
            "client_id": "tool",
            "login_hint": "person",
            "redirect_uri": f"{self.tool}/lti/launch/",
        }
        assert expected.items() <= asked.items()
        # As in Moodle, a hint is answered once.
        claims, key = self._launches.pop(asked["lti_message_hint"])
        token = self.signed({"nonce": asked["nonce"], **claims}, key)
        self.last_answer = {"id_token": token, "state": asked["state"]}
        return self_posting(asked["redirect_uri"], self.last_answer)

    @cached_property
    def tool_keys(self):
        return jwt.PyJWKClient(f"{self.tool}/lti/keys/")

    def _from_tool(self, token, audience):
        key, options = self.tool_keys.get_signing_key_from_jwt(token), {"require": ["iat", "exp"]}
        return jwt.decode(token, key, ["RS256"], options, audience=audience, issuer="tool")

    def on_chosen(self, request):
        claims = self._from_tool(request.fields["JWT"], self.url)
        assert claims[f"{CLAIM}message_type"] == "LtiDeepLinkingResponse"
        assert (claims[f"{CLAIM}version"], claims[f"{CLAIM}deployment_id"]) == ("1.3.0", "first")
        assert claims[f"{LINKING}data"] == "opaque"
        assert claims["nonce"]
        self.items += claims[f"{LINKING}content_items"]
        return "Links added"

    def on_token(self, request):
        form = request.fields
        assert form["grant_type"] == "client_credentials"
        kind = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"
        assert form["client_assertion_type"] == kind
        claims = self._from_tool(form["client_assertion"], f"{self.url}/token")
        assert (claims["sub"], claims[f"{CLAIM}deployment_id"]) == ("tool", "first")
        assert claims["jti"] not in self._assertions
        self._assertions.add(claims["jti"])
        token = secrets.token_hex()
        self._tokens[f"Bearer {token}"] = form["scope"].split()
        return {"access_token": token, "token_type": "Bearer", "expires_in": 3600}

    def roster(self):
        return [{"user_id": name, **person} for name, person in self.people.items()]

    def on_members(self, request):
        assert MEMBERS in self._tokens[request.headers["Authorization"]]
        accepted = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        assert request.headers["Accept"] == accepted
        page = int(request.fields.get("page", 1))
        if page in self.refusals:
            return self.refusals[page], "Not now", {}
        everyone = self.roster()
        end = page * self.page_size
        links = [f'<{self.url}/members?since=1>; rel="differences"']
        if end < len(everyone):
            links.append(f"<{self.next_page(page)}>; {self.next_relation}")
        members = everyone[end - self.page_size : end]
        return 200, {"context": {"id": "c1"}, "members": members}, {"Link": ", ".join(links)}

    def next_page(self, page):
        return f"{self.url}/members?page={page + 1}"

    def on_items_7_scores(self, request):
        assert SCORE in self._tokens[request.headers["Authorization"]]
        assert request.headers["Content-Type"] == "application/vnd.ims.lis.v1.score+json"
        assert request.fields == {"type": self.item_type}
        score = json.loads(request.body)
        assert {"userId", "activityProgress", "gradingProgress"} <= score.keys()
        assert "scoreGiven" not in score or score["scoreMaximum"] > 0
        assert "." in score["timestamp"]
        assert datetime.fromisoformat(score["timestamp"]).tzinfo
        if score["userId"] in self.refusals:
            return self.refusals[score["userId"]], "Not now", {}
        self.take(score)
        return 204, "", {}

    def take(self, score):
        self.scores.append(score)
