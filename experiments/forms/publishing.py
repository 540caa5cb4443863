"""Publishing a gallery, freezing a test set, and entering a challenge."""

from django import forms

from experiments.domain.results.human_images import PROVISIONAL_BELOW
from experiments.forms.merging import MergingForm

LONGEST_TEXT = 5000


def _text(label: str, help_text: str) -> forms.CharField:
    widget = forms.Textarea({"rows": 4})
    return forms.CharField(label=label, help_text=help_text, max_length=LONGEST_TEXT, widget=widget)


class PublicationForm(MergingForm, forms.Form):
    terms = _text("Terms of use", "Shown with the images, and put in every zip. The photos' own licences still apply.")


class FreezeForm(PublicationForm):
    rules = _text("Rules", "They are frozen with the images.")
    with_provisional = forms.BooleanField(
        label="Include provisional images",
        help_text=f"Those that rest on fewer than {PROVISIONAL_BELOW} right guesses.",
        required=False,
        initial=True,
    )
    field_order = ["rules", "terms"]


class SubmissionForm(forms.Form):
    file = forms.FileField(
        label="Predictions",
        help_text="A CSV with the columns id and label, and a row for each image.",
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
    )
    name = forms.CharField(label="Name of the method", max_length=100)
    authors = forms.CharField(label="Authors (optional)", max_length=200, required=False)
    url = forms.URLField(
        label="Link to a paper or code (optional)", max_length=500, required=False, assume_scheme="https"
    )
    description = forms.CharField(
        label="How it was trained (optional)", max_length=1000, required=False, widget=forms.Textarea({"rows": 2})
    )
