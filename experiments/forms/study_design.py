"""A study's own fields, with the words that explain them."""

from collections.abc import Iterator
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from experiments.domain.base.access import collections_for, why_source_is_barred
from experiments.domain.design.cross_tests import origins_of
from experiments.domain.design.designs import EXITS
from experiments.domain.design.readiness import MAX_PHOTOS
from experiments.domain.design.studies import UNFROZEN
from experiments.domain.play import platforms
from experiments.forms.merging import MergingForm
from experiments.models import Collection, Study, languages
from laconic.core.errors import LaconicError
from laconic.core.reductions import BUILT_IN, in_order, reduction_named, reduction_names, refusal

SECTIONS = {
    "Name and photos": ("name", "collection", "photos_per_class", "seed", "reductions", "origins",
                        "shows_descendants"),
    "Trials": ("trials_per_person", "judgements_wanted", "practice_trials", "catch_trials", "ladder_steps",
               "time_limit", "display_size", "bonus_per_100_points", "may_shrink", "feedback"),
    "Texts": ("language", "consent_text", "instructions_text", "debrief_text"),
    "Recruitment": ("platform", "id_parameter", *EXITS, "requires_signed_links"),
}  # fmt: skip


class Text(forms.CharField):
    """Browsers send line breaks as CR LF, which would make an untouched consent text a new version."""

    def __init__(self, label: str, help_text: str = "", rows: int = 4, max_length: int = 20_000) -> None:
        widget = forms.Textarea({"rows": rows})
        super().__init__(label=label, help_text=help_text, widget=widget, max_length=max_length, required=False)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


def number(least: int, most: int, help_text: str, **kwargs: Any) -> forms.IntegerField:
    return forms.IntegerField(min_value=least, max_value=most, help_text=help_text, **kwargs)


def bonus_rate(**kwargs: Any) -> forms.DecimalField:
    return forms.DecimalField(min_value=0, max_value=100, decimal_places=3, required=False, **kwargs)


def _check_exit(text: str) -> None:
    try:
        platforms.check_exit(text)
    except LaconicError as error:
        raise ValidationError(str(error)) from error
    if "webstudy_credit" in text and "{id}" not in text and "survey_code=XXXX" not in text:
        raise ValidationError("SONA could not tell whom to credit. End the URL with survey_code=XXXX.")


def _exit(label: str, help_text: str) -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, max_length=1000, required=False, validators=[_check_exit])


class DesignForm(MergingForm, forms.ModelForm):
    collection: forms.Field = forms.ModelChoiceField(None, empty_label=None, help_text="Its classes are the study’s.")
    photos_per_class = number(1, MAX_PHOTOS, "At most this many, drawn at random. Blank takes all.", required=False)
    seed = number(0, 2**31 - 1, "The same seed draws the same photos.")
    reductions = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple)
    origins = forms.MultipleChoiceField(label="Images to show", widget=forms.CheckboxSelectMultiple)

    trials_per_person = number(1, 1000, "Not counting practice and catch trials.")
    judgements_wanted = number(1, 10_000, "For each photo and reduction. Blank: never full.", required=False)
    practice_trials = number(0, 20, "They come first, and count for nothing.")
    catch_trials = number(0, 20, "Unreduced photos, which test attention.")
    ladder_steps = number(2, 50, "The most enhancements from void to original.")
    time_limit = number(1, 3600, "Seconds for each trial. Blank: no limit.", required=False)
    display_size = number(128, 1024, "The side of the image’s square, in CSS pixels.")
    bonus_per_100_points = bonus_rate(
        help_text="In your currency, such as 0.02. A trial earns up to 100 points. Participants are told of it."
    )

    language = forms.ChoiceField(
        help_text="Of all that participants see. On saving, the texts below follow it, unless you have edited them."
    )
    consent_text = Text("Consent", "Add your institution, contact and ethics approval. Blank skips the step.", 12)
    instructions_text = Text("Instructions", "Shown beside the controls, the classes and the scoring rule.", 3)
    debrief_text = Text("Debrief", "Shown at the end.")

    id_parameter = forms.RegexField(
        r"\A[A-Za-z0-9_.-]+\Z",
        max_length=50,
        required=False,
        strip=True,
        help_text="Names the person’s id in the link. Blank takes the platform’s usual one.",
        error_messages={"invalid": "Give only the parameter’s name, such as PROLIFIC_PID."},
    )
    exit_completed = _exit(
        "Exit: completed", "A completion code, or a return URL, where {id} stands for the person’s id."
    )
    exit_failed_checks = _exit("Exit: failed most catch trials", "Blank treats them as completed.")
    exit_no_consent = _exit("Exit: did not consent", "Also on withdrawing early. Blank says to return the submission.")
    exit_screened_out = _exit("Exit: screened out", "By an answer, their screen or browser, or photos met before.")

    class Meta:
        model = Study
        fields = [name for names in SECTIONS.values() for name in names]
        labels = {
            "shows_descendants": "Measure the recognition gap",
            "requires_signed_links": "Require Prolific’s signed links",
            "may_shrink": "Allow small screens, by shrinking the image",
            "feedback": "Say whether each guess was right",
        }
        help_texts = {
            "shows_descendants": "Shows each image’s five descendants too: four crops and a lower resolution. That "
            "takes six times the participants, so consider showing only people’s minimal images.",
            "requires_signed_links": "Stops made-up ids. Turn on “secure external URL” on Prolific first.",
            "name": "Participants see it.",
            "may_shrink": "Otherwise they are turned away. Each trial records the real size.",
            "feedback": "People then also see how they did beside the machines, at the end.",
        }

    def __init__(self, user: Any, data: Any, study: Study) -> None:
        super().__init__(data, instance=study)
        fields: dict[str, Any] = self.fields
        offered = dict.fromkeys([*languages.offered(), study.language])
        fields["language"].choices = [(each, languages.described(each)) for each in offered]
        fields["language"].error_messages["invalid_choice"] = f"Give one of {', '.join(offered)}."
        if study.source:
            del fields["collection"]
            origins = {} if why_source_is_barred(study) else origins_of(study.source)
            fields["origins"].choices = ({name: name for name in study.origins} | origins).items()
            fields["reductions"].choices = [(name, name.capitalize()) for name in study.source.reductions]
            fields["judgements_wanted"].help_text = "For each image. Blank: never full."
        else:
            del fields["origins"], fields["shows_descendants"]
            _offer_reductions(fields["reductions"], study)
            fields["collection"].queryset = collections_for(user) | Collection.objects.filter(pk=study.collection_id)
        if not study.traits.has_ladders:
            del fields["ladder_steps"]
        if study.traits.has_fixed_levels:
            fields["judgements_wanted"].help_text = "For each photo at each level. Blank: never full."
        for name, field in fields.items():
            field.disabled = not study.is_draft and name not in UNFROZEN
            if field.disabled:
                field.validators, field.required = [], False  # it stays as it is, whatever that is

    @property
    def offered_reductions(self) -> list[str]:
        field: Any = self.fields["reductions"]
        return [name for name, _ in field.choices]

    def sections(self) -> Iterator[tuple[str, list[forms.BoundField]]]:
        for title, names in SECTIONS.items():
            yield title, [self[name] for name in names if name in self.fields]

    def clean_requires_signed_links(self) -> bool:
        if self.cleaned_data["requires_signed_links"] and self.cleaned_data.get("platform") != Study.Platform.PROLIFIC:
            raise ValidationError("Only Prolific signs its links. Choose it as the platform, or untick this.")
        return self.cleaned_data["requires_signed_links"]

    def clean_bonus_per_100_points(self) -> Any:
        return self.cleaned_data["bonus_per_100_points"] or 0


def _offer_reductions(field: forms.MultipleChoiceField, study: Study) -> None:
    """A draft is offered all that can be used, and told why a plug-in cannot. What it has chosen stays listed."""
    if not study.is_draft:
        described = {name: study.reduction(name).description for name in study.reductions}
    else:
        try:
            refusals = {name: refusal(name) for name in reduction_names()}
            field.help_text = " ".join(filter(None, refusals.values()))
        except LaconicError as error:  # the list of plug-ins itself is malformed
            refusals, field.help_text = dict.fromkeys(BUILT_IN, ""), str(error)
        described = dict.fromkeys(study.reductions, "cannot be used here")
        described |= {name: reduction_named(name).description for name, reason in refusals.items() if not reason}
    field.choices = [(name, f"{name.capitalize()}: {described[name]}") for name in in_order(described)]
