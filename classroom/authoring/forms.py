from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from classroom.authoring.archives import MAX_ZIP_SIZE, unpack
from classroom.authoring.drafts import problems_in
from classroom.courses.models import Course, CourseExercise
from classroom.lib.forms import errors_on


class ZipForm(forms.Form):
    file = forms.FileField(
        label=_("Zip file"),
        help_text=_("At most 200 files and 8 MB inside."),
        widget=forms.FileInput(attrs={"accept": ".zip"}),
    )
    exercise = forms.ModelChoiceField(
        CourseExercise.objects.none(),
        label=_("Import it as"),
        empty_label=_("A new exercise"),
        required=False,
    )

    def __init__(self, course: Course, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        field: Any = self.fields["exercise"]
        field.queryset = course.exercises.all()
        field.label_from_instance = lambda exercise: _("A new version of %s") % exercise

    def clean_file(self) -> None:
        file = self.cleaned_data["file"]
        with errors_on(self, "file"):
            self.name, self.exercise_files = unpack(file.read(MAX_ZIP_SIZE + 1), file.name)
            if problems := problems_in(self.exercise_files):
                raise forms.ValidationError(problems)
