import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.html import format_html

from classifiers import catalogue, plugins
from classifiers.baselines import BASELINES
from classifiers.chat import endpoint
from classifiers.names import readable_name
from experiments.domain.base.access import collections_for, passes_on
from experiments.domain.design.classifier_checks import why_no_imagenet
from experiments.forms.merging import MergingForm
from experiments.forms.study_design import Text
from experiments.models import Collection, Observer, Study
from laconic.core.errors import LaconicError

MOST_CLASSIFIERS = 50
LONGEST_NAME = 240  # a cross-test's cells add a suffix to it


class ClassifiersForm(MergingForm, forms.Form):
    networks = forms.MultipleChoiceField(label="Models", required=False, widget=forms.CheckboxSelectMultiple)
    other_networks = Text(
        "Other models",
        "One a line: hf:OWNER/MODEL from Hugging Face, a timm name such as efficientnet_b0.ra_in1k, or "
        "torchvision:googlenet. Put probe: before an hf: or timm name to fit it to your classes.",
        2,
        5000,
    )
    baselines = forms.MultipleChoiceField(
        label="Simple baselines", choices=BASELINES.items(), required=False, widget=forms.CheckboxSelectMultiple
    )
    training: forms.Field = forms.ModelChoiceField(
        None,
        label="Training collection",
        required=False,
        empty_label="None",
        help_text="What probes and baselines learn from. It needs every class, and may share no photo with the study.",
    )
    send_photos = forms.BooleanField(label="Send the photos to the chat model", required=False)  # shown when needed

    def __init__(self, user: Any, data: Any, study: Study) -> None:
        self.user, self.study = user, study
        self.present = {observer.name: observer for observer in study.observers.select_related("training")}
        networks = [name for name in self.present if name not in BASELINES]
        trainings = (each.training_id for each in self.present.values() if catalogue.needs_training(each.name))
        baselines = [name for name in self.present if name in BASELINES]
        initial = {"networks": networks, "baselines": baselines, "training": next(trainings, None)}
        super().__init__(data, initial=initial)
        fields: dict[str, Any] = self.fields
        imagenet_networks: tuple[str, ...] = catalogue.DEFAULT_NETWORKS
        if reason := why_no_imagenet(study.class_set.mapping()):
            imagenet_networks = ()
            fields["networks"].help_text = f"ImageNet networks such as ResNet-50 are not offered: {reason}."
        chat_models = [f"chat:{model}" for model in endpoint.offered_models()]
        offered = [*imagenet_networks, *catalogue.SUGGESTED, *chat_models, *plugins.installed(), *networks]
        fields["networks"].choices = [(name, _label(name)) for name in dict.fromkeys(offered)]
        fields["training"].queryset = collections_for(user) | Collection.objects.filter(
            pk__in=study.observers.values("training")
        )
        if endpoint.takes_any_model():
            fields["other_networks"].help_text += " chat:MODEL is a model at this site’s chat endpoint."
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
        if self.errors:
            return
        observers = self.observers()
        if len(observers) > MOST_CLASSIFIERS:
            self.add_error("other_networks", f"A study takes at most {MOST_CLASSIFIERS} classifiers.")
        training = next((each.training for each in observers if each.training and each.pk is None), None)
        if training and not passes_on(self.study, training, self.user):
            self.add_error("training", "This is no longer shared with the study, so nothing more can learn from it.")

    def observers(self) -> list[Observer]:
        """Those that the study is to have. The new ones are unsaved."""
        data = self.cleaned_data
        names = dict.fromkeys([*data["networks"], *data["other_networks"], *data["baselines"]])
        trained = set(filter(catalogue.needs_training, names))
        retrained = trained if "training" in self.changed_data else set()
        return [
            self.present[name]
            if name in self.present and name not in retrained
            else Observer(name=name, training=data["training"] if name in trained else None)
            for name in names
        ]


def _label(name: str) -> str:
    readable = readable_name(name)
    details = [name] * (readable != name) + [catalogue.SUGGESTED.get(name, "")]
    if catalogue.kind_of(name) is catalogue.Kind.CHAT:
        details.append("photos leave this site")
    return format_html('<span>{} <small class="muted">{}</small></span>', readable, " · ".join(filter(None, details)))
