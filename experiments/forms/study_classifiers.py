import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from classifiers import catalogue, plugins
from classifiers.baselines import BASELINES
from experiments.domain.base.access import collections_for
from experiments.forms.merging import MergingForm
from experiments.forms.study_design import Text
from experiments.models import Collection, Observer, Study
from laconic.core.errors import LaconicError

MOST_CLASSIFIERS = 50
LONGEST_NAME = 240  # a cross-test's cells add a suffix to it


class ClassifiersForm(MergingForm, forms.Form):
    networks = forms.MultipleChoiceField(required=False, widget=forms.CheckboxSelectMultiple)
    other_networks = Text(
        "Other networks", "One a line: a timm name (efficientnet_b0.ra_in1k), or torchvision:googlenet.", 2, 5000
    )
    baselines = forms.MultipleChoiceField(
        label="Simple baselines", choices=BASELINES.items(), required=False, widget=forms.CheckboxSelectMultiple
    )
    training: forms.Field = forms.ModelChoiceField(
        None,
        label="Training collection",
        required=False,
        empty_label="None",
        help_text="What the baselines learn from. It needs every class, and may share no photo with the study.",
    )

    def __init__(self, user: Any, data: Any, study: Study) -> None:
        self.user = user
        self.present = {observer.name: observer for observer in study.observers.select_related("training")}
        networks = [name for name in self.present if name not in BASELINES]
        trainings = {name: observer.training_id for name, observer in self.present.items() if name in BASELINES}
        initial = {"networks": networks, "baselines": list(trainings), "training": next(iter(trainings.values()), None)}
        super().__init__(data, initial=initial)
        fields: dict[str, Any] = self.fields
        offered = dict.fromkeys([*catalogue.DEFAULT_NETWORKS, *plugins.installed(), *networks])
        fields["networks"].choices = [(name, name) for name in offered]
        fields["training"].queryset = collections_for(user) | Collection.objects.filter(
            pk__in=study.observers.values("training")
        )
        if user.is_superuser:
            fields["other_networks"].help_text += " Add @FILE.safetensors for weights on the server."

    def clean_other_networks(self) -> list[str]:
        lines = re.split(r"[\n,;]", self.cleaned_data["other_networks"])
        names = list(filter(None, map(str.strip, lines)))
        for name in names:
            if len(name) > LONGEST_NAME:
                raise ValidationError(f"A name may have at most {LONGEST_NAME} characters.")
            try:
                catalogue.check_name(name, local_files=self.user.is_superuser)
            except LaconicError as error:
                raise ValidationError(str(error)) from error
        return names

    def clean(self) -> None:
        if not self.errors and len(self.observers()) > MOST_CLASSIFIERS:
            self.add_error("other_networks", f"A study takes at most {MOST_CLASSIFIERS} classifiers.")

    def observers(self) -> list[Observer]:
        """Those that the study is to have. The new ones are unsaved."""
        data = self.cleaned_data
        names = dict.fromkeys([*data["networks"], *data["other_networks"], *data["baselines"]])
        retrained = BASELINES if "training" in self.changed_data else {}
        return [
            self.present[name]
            if name in self.present and name not in retrained
            else Observer(name=name, training=data["training"] if name in BASELINES else None)
            for name in names
        ]
