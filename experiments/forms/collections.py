"""Collections, what is uploaded into them, and the choice of photos to review."""

from typing import Any, NamedTuple

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet

from experiments.domain.curation import attributes, screening
from experiments.domain.curation.classes import latest_sets
from experiments.forms.classes import SharingForm
from experiments.forms.merging import MergingForm
from experiments.models import ClassSet, Collection, ImageClass, Photo

MAX_VALUES = 100


def _sets_open_to(owner: Any) -> QuerySet[ClassSet]:
    filled = latest_sets().filter(Exists(ImageClass.objects.filter(class_set=OuterRef("pk"))))
    return filled.filter(Q(owner=None) | Q(owner=owner))


def _class_choices(collection: Collection) -> list[tuple[str, str]]:
    return [(name, name) for name in collection.class_set.mapping().names]


class NewCollectionForm(SharingForm):
    name = forms.CharField(max_length=100)
    class_set: forms.ModelChoiceField = forms.ModelChoiceField(
        None,
        required=False,
        label="Classes",
        empty_label="Make new classes from the photos' labels",
        help_text="Collections that are used together, such as a test set and its training set, take the same classes.",
    )

    def __init__(self, user: Any, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        self.fields["class_set"].queryset = _sets_open_to(user)  # type: ignore[attr-defined]


class CollectionForm(MergingForm, forms.Form):
    name = forms.CharField(max_length=100)
    class_set: forms.ModelChoiceField = forms.ModelChoiceField(
        None,
        label="Classes",
        empty_label=None,
        help_text="Another set must have a class for every photo in use. Opened studies keep their classes.",
    )

    def __init__(self, collection: Collection, data: Any = None) -> None:
        super().__init__(data, initial={"name": collection.name, "class_set": collection.class_set_id})
        sets = _sets_open_to(collection.owner) | ClassSet.objects.filter(pk=collection.class_set_id)
        self.fields["class_set"].queryset = sets  # type: ignore[attr-defined]


class UploadForm(forms.Form):
    label = forms.ChoiceField(required=False, label="Class")
    per_class = forms.IntegerField(
        required=False,
        min_value=1,
        max_value=10**9,
        label="Photos per class",
        help_text="Draws a balanced sample.",
        widget=forms.NumberInput({"placeholder": "All"}),
    )
    seed = forms.IntegerField(initial=1, min_value=0, max_value=10**9, help_text="The same seed draws the same sample.")

    def __init__(self, collection: Collection, data: Any = None) -> None:
        super().__init__(data)
        choices = [("", "As their folders or tables say"), *_class_choices(collection)]
        self.fields["label"].choices = choices  # type: ignore[attr-defined]


class AttributeFilter(NamedTuple):
    name: str
    values: list[str]
    chosen: str | None


class GridForm(forms.Form):
    """Which of a collection's photos the grid shows."""

    SHOWN = {
        "": "Photos in use",
        "doubted": "That some network gets wrong",
        "mislabelled": "That every network gets wrong",
        "retired": "Retired photos",
    }
    label = forms.CharField(required=False, widget=forms.HiddenInput)
    show = forms.ChoiceField(required=False, choices=SHOWN)
    search = forms.CharField(required=False, max_length=255, widget=forms.SearchInput({"placeholder": "File name"}))
    item = forms.CharField(required=False, max_length=255, widget=forms.HiddenInput)

    def clean(self) -> None:
        """The parameter `where` is repeated for each attribute: its name, a tab, and the value wanted."""
        data: Any = self.data
        pairs = [text.partition("\t") for text in data.getlist("where") if text]
        if len(pairs) > 20 or any("\0" in name + value for name, _, value in pairs):
            raise forms.ValidationError("There is no such filter.")
        self.cleaned_data["where"] = {name: value for name, _, value in pairs}

    def attribute_filters(self, collection: Collection) -> list[AttributeFilter]:
        """Attributes with too many values for a list are reached from a photo's page."""
        chosen = self.cleaned_data["where"]
        lists = {name: values for name, values in attributes.values_in(collection).items() if len(values) <= MAX_VALUES}
        for name, value in chosen.items():
            lists[name] = list(dict.fromkeys([*lists.get(name, ()), value]))
        return [AttributeFilter(name, values, chosen.get(name)) for name, values in lists.items()]

    def of_every_class(self, collection: Collection) -> QuerySet[Photo]:
        show = self.cleaned_data["show"]
        photos = collection.photos.filter(is_retired=show == "retired")
        if search := self.cleaned_data["search"]:
            photos = photos.filter(name__icontains=search)
        if item := self.cleaned_data["item"]:
            photos = photos.filter(item=item)
        for name, value in self.cleaned_data["where"].items():
            photos = attributes.having(photos, name, value)
        if show == "doubted":
            return screening.doubted(photos)
        return screening.likely_mislabelled(photos) if show == "mislabelled" else photos

    def photos(self, collection: Collection) -> QuerySet[Photo]:
        photos, label = self.of_every_class(collection), self.cleaned_data["label"]
        return photos.filter(label=label) if label else photos


class PhotoForm(MergingForm, forms.ModelForm):
    label = forms.ChoiceField(label="Class")
    url = forms.URLField(required=False, max_length=1000, label="Address of the original", assume_scheme="https")

    class Meta:
        model = Photo
        fields = ["label", "author", "licence", "url", "changes", "is_retired"]
        labels = {"is_retired": "Retired"}
        widgets = dict.fromkeys(("author", "licence", "changes"), forms.TextInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.classes = dict(_class_choices(self.instance.collection))
        former = {self.instance.label: f"{self.instance.label} (no longer a class)"}
        self.fields["label"].choices = {name: self.classes.get(name) or former[name] for name in self.classes | former}  # type: ignore[attr-defined]

    def clean(self) -> None:
        label = self.cleaned_data.get("label")
        if label and label not in self.classes and not self.cleaned_data.get("is_retired"):
            self.add_error("label", "Choose one of the present classes, or leave the photo retired.")
