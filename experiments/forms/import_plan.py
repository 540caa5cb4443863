"""The choices on an import's plan. Its fields are those that the data set gives reason for."""

from collections.abc import Iterator
from typing import Any

from django import forms

from experiments.forms.collections import UploadForm
from experiments.models import Import

READING = {
    "subfolder": "Photos from",
    "skip": "Files to skip",
    "table": "Table",
    "file_column": "Column that names the photos",
    "label_column": "Column of the classes",
    "folder_level": "Folder level of the classes",
    "imagenet_indices": "Numbers are ImageNet indices",
}
LABELS_OFFERED = 100  # each has a list of the classes
LEAVE_OUT = "-"


class PlanForm(UploadForm):
    overwrite = forms.BooleanField(
        required=False, label="Tables replace the credits and attributes of photos that are in already"
    )

    def __init__(self, photo_import: Import, data: Any = None) -> None:
        super().__init__(photo_import.collection, data)
        self.photo_import, self.plan, chosen = photo_import, photo_import.plan or {}, photo_import.choices
        self.initial = {name: getattr(photo_import, name) for name in UploadForm.base_fields}
        self.initial["overwrite"] = chosen.get("overwrite")
        self.fields["label"].label = "Class of photos that no table labels"
        self._asked = {question["choice"]: question for question in self.plan["questions"]}
        for name, title in READING.items():
            self._add_reading(name, title, {True: "yes", False: "no"}.get(chosen.get(name), chosen.get(name) or ""))
        self._labels = [row for row in self.plan["mapped"] + self.plan["unknown"] if not row["is_exact"]]
        self._labels = self._labels[:LABELS_OFFERED]
        classes = [(LEAVE_OUT, "Leave out"), *((f"={name}", name) for name in self.plan["class_names"])]
        for place, row in enumerate(self._labels):
            initial = f"={row['to']}" if row["to"] else LEAVE_OUT
            own = [(f"={row['label']}", row["label"])] if self.plan["is_new"] else []
            self.fields[f"class_{place}"] = forms.ChoiceField(
                choices=classes + own, initial=initial, required=False, label=f"Class of {row['label']}"
            )
        # The default classes' members were chosen for these very names. Another name's may be a mere homonym.
        sure = [guess["name"] for guess in self.plan["guesses"] if guess["is_default"] or guess["is_accepted"]]
        self.fields["accepted_members"] = forms.MultipleChoiceField(
            choices=[(guess["name"], f"{guess['name']}: {guess['members']}") for guess in self.plan["guesses"]],
            initial=sure,
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )

    def _add_reading(self, name: str, title: str, chosen: str) -> None:
        offered = dict(self.plan["alternatives"].get(name, ()))
        level = "level " * (name == "folder_level")
        if question := self._asked.get(name):
            answers = [(value, f"{level}{value}: {gives}") for value, gives in question["answers"]]
            self.fields[name] = forms.ChoiceField(
                choices=answers, required=False, label=question["text"], widget=forms.RadioSelect
            )
        elif len(offered) > 1 or chosen:
            answers = [(value, f"{level}{value}: {gives}") for value, gives in offered.items()]
            answers += [(chosen, chosen)] if chosen and chosen not in offered else []
            self.fields[name] = forms.ChoiceField(
                choices=[("", "Work it out"), *answers], required=False, label=title, initial=chosen
            )

    def questions(self) -> list[forms.BoundField]:
        return [self[name] for name in self._asked]

    def settings(self) -> list[forms.BoundField]:
        names = [*READING, *UploadForm.base_fields, "overwrite"]
        return [self[name] for name in names if name in self.fields and name not in self._asked]

    def labels(self) -> Iterator[tuple[dict[str, Any], forms.BoundField]]:
        for place, row in enumerate(self._labels):
            yield row, self[f"class_{place}"]

    @property
    def may_be_accepted(self) -> bool:
        """Not if any choice has changed that could give a photo another class than the page showed."""
        return not self.plan["obstacle"] and not self._changes_labels()

    def apply(self) -> None:
        """Sets the choices on the import, without saving it."""
        data, photo_import = self.cleaned_data, self.photo_import
        classes_for = dict(photo_import.choices.get("classes_for", {}))
        for row, field in self.labels():
            if data[field.name] and field.name in self.changed_data:
                classes_for[row["label"]] = data[field.name][1:]
        choices = {name: data.get(name, "") for name in READING}
        choices["imagenet_indices"] = {"yes": True, "no": False}.get(choices["imagenet_indices"])
        # Other choices may make other classes.
        choices["accepted_members"] = [] if self._changes_labels() else data["accepted_members"]
        photo_import.choices = choices | {"classes_for": classes_for, "overwrite": data["overwrite"]}
        photo_import.label, photo_import.per_class, photo_import.seed = data["label"], data["per_class"], data["seed"]

    def _changes_labels(self) -> bool:
        changed = {name for name in self.changed_data if self.cleaned_data[name] or not name.startswith("class_")}
        return bool(changed - {"accepted_members", "per_class", "seed", "overwrite"})
