from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from classroom.courses.forms import CourseForm, LocalTimeField
from classroom.courses.models import Course
from classroom.lib.forms import errors_on
from classroom.paths.definition import Path, shipped_paths
from classroom.paths.following import read_for
from simcore.datafiles import MAX_BYTES


class PathChoice(forms.Form):
    """`paths/choice.html` shows these fields."""

    path = forms.ChoiceField(
        required=False, choices=lambda: [(name, name) for name in shipped_paths()]
    )
    start = LocalTimeField(
        label=_("First session (optional)"),
        help_text=_("All dates follow from it. Leave it empty for a self-paced course."),
        required=False,
    )
    paths = staticmethod(shipped_paths)

    @property
    def chosen(self) -> Path | None:
        return shipped_paths().get(self.cleaned_data["path"])


class NewCourseForm(PathChoice, CourseForm):
    pass


class FollowForm(PathChoice):
    file = forms.FileField(
        label=_("Your path file"),
        required=False,
        widget=forms.FileInput(attrs={"accept": ".yaml,.yml"}),
    )

    def __init__(self, course: Course, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.course = course

    def clean_file(self) -> Path | None:
        if file := self.cleaned_data["file"]:
            with errors_on(self, "file"):
                return read_for(self.course, file.read(MAX_BYTES + 1))
        return None

    def clean(self) -> None:
        if not self.errors and bool(self.chosen) == bool(self.cleaned_data["file"]):
            raise forms.ValidationError(_("Choose one of the paths or a file, but not both."))
