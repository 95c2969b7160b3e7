"""The pages of the manual that authors need, served inside a course."""

import re
from importlib.resources import files as package_files
from itertools import pairwise

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.text import slugify
from markdown_it import MarkdownIt

from classroom.courses.access import (
    SignedInRequest,
    course_staff,
)
from classroom.courses.models import Membership

# The folder holds links to these pages of docs/, so that an installed site has them too.
_MANUAL = package_files(__package__) / "manual"


@course_staff
def manual(request: SignedInRequest, member: Membership) -> HttpResponse:
    pages = {each.name: each for each in _MANUAL.iterdir()}
    if not (page := pages.get(request.GET.get("page", "exercises.md"))):
        raise Http404
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(page.read_text("utf-8"))
    for token, inline in pairwise(tokens):
        token.attrs.pop("style", None)  # a table's alignment, which the page's policy refuses
        if token.type == "heading_open":
            token.attrs["id"] = slugify(inline.content)
        for link in (each for each in inline.children or () if each.type == "link_open"):
            target = str(link.attrs.pop("href"))
            if target.partition("#")[0] in pages:
                link.attrs["href"] = f"?page={target}"
            elif re.match("#|https://", target):
                link.attrs["href"] = target
    html = markdown.renderer.render(tokens, markdown.options, {})
    return render(request, "authoring/manual.html", {"tab": "exercises", "html": html})
