from typing import Any

from django import forms

from experiments.domain.access import collections_for, studies_for
from experiments.domain.readiness import is_being_imported
from experiments.models import Study

KINDS = {
    Study.Kind.LADDER: "Ladder: one Enhance button, and the same frames for everyone",
    Study.Kind.STEERED: "Steered: each person picks what to enhance: a side, sharpness or colour",
    Study.Kind.CROSS_TEST: "Cross-test: each person names finished minimal images from an earlier study",
}


class NewStudyForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Participants see it, so it should give no answer away.")
    kind = forms.ChoiceField(choices=KINDS.items(), initial=Study.Kind.LADDER, widget=forms.RadioSelect)
    collection: forms.Field = forms.ModelChoiceField(
        None, label="Photos", required=False, empty_label="Choose a collection"
    )
    source: forms.Field = forms.ModelChoiceField(
        None, label="Earlier study", required=False, empty_label="Choose a study"
    )

    def __init__(self, user: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user
        sources = studies_for(user).exclude(opened_at=None).exclude(kind=Study.Kind.CROSS_TEST)
        fields: dict[str, Any] = self.fields
        fields["collection"].queryset, fields["source"].queryset = collections_for(user), sources

    def clean(self) -> None:
        is_cross_test = self.cleaned_data.get("kind") == Study.Kind.CROSS_TEST
        needed, unused = ("source", "collection") if is_cross_test else ("collection", "source")
        self.cleaned_data.pop(unused, None)
        if not self.cleaned_data.get(needed) and needed not in self.errors:
            self.add_error(needed, "Choose the study to draw on." if is_cross_test else "Choose the photos.")
        # A draft's size and classifiers are fitted to the photos and classes that it starts with.
        if (photos := self.cleaned_data.get("collection")) and is_being_imported(photos):
            self.add_error("collection", "Its photos are still being imported. Try again when that has finished.")

    def study(self) -> Study:
        return Study(owner=self.user, **self.cleaned_data)
