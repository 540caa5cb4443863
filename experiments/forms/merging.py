"""A form that changes only what its user changed, however long ago its page was opened."""

import json
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.utils.datastructures import MultiValueDict
from django.utils.text import normalize_newlines

SEEN_FIELDS = "seen_fields"
# A field's value as a browser sends it: one text, or the ticked ones of several choices.
Sent = str | list[str]


class MergingForm(forms.BaseForm):
    """Mix it in first, give it the stored values as `initial`, and put `{% seen form %}` in its page.

    A field that the user left alone takes the value that is stored now. One that both they and somebody else have
    changed is refused once, with their text kept. Read the stored values and save them under one lock.
    """

    def stored_values(self) -> dict[str, Sent]:
        return {field.html_name: _stored(field) for field in self if _is_merged(field) and not field.field.disabled}

    def full_clean(self) -> None:
        refusals = self._merge() if self.is_bound else []
        super().full_clean()
        for name, refusal in refusals:
            self.add_error(name, refusal)

    def _merge(self) -> list[tuple[str | None, str]]:
        """Puts what others have saved into the form's data, and returns the errors where that cannot be done."""
        data: Any = self.data
        if SEEN_FIELDS not in data:
            return []
        seen, refusals = _read(data.getlist(SEEN_FIELDS)), list[tuple[str | None, str]]()
        self.data = data = MultiValueDict(dict(data.lists()))
        for field in filter(_is_merged, self):
            stored, typed = _stored(field), _as_sent(field, field.data)
            before = seen.get(field.html_name, typed)  # one that the page did not offer counts as left alone
            if field.field.disabled:
                if typed not in (before, stored):
                    lost = f"“{field.label}” can no longer be changed. You had put: {_in_words(field, typed)}"
                    refusals.append((None, lost))
            elif stored in (before, typed):
                continue
            elif typed == before:
                data.setlist(field.html_name, stored if isinstance(stored, list) else [stored])
            elif isinstance(stored, list):
                ticked = [value for value in typed if value not in before or value in stored]
                data.setlist(field.html_name, ticked + [value for value in stored if value not in (*before, *typed)])
            else:
                advice = "This was changed while your page was open. Save again to put yours in its place."
                refusals.append((field.name, f"{advice} It is now: {_in_words(field, stored)}"))
        return refusals


def _is_merged(field: forms.BoundField) -> bool:
    return not (field.is_hidden or isinstance(field.field.widget, forms.FileInput | forms.PasswordInput))


def _stored(field: forms.BoundField) -> Sent:
    return _as_sent(field, field.field.prepare_value(field.initial))


def _as_sent(field: forms.BoundField, value: Any) -> Sent:
    if getattr(field.field.widget, "allow_multiple_selected", False):
        # In the order of the page, as a browser sends them.
        places = {str(choice): place for place, (choice, _) in enumerate(getattr(field.field, "choices", ()))}
        return sorted(map(str, value or ()), key=lambda choice: places.get(choice, len(places)))
    if isinstance(field.field.widget, forms.CheckboxInput):
        return "on" if value else ""
    return "" if value is None else normalize_newlines(value).strip()


def _in_words(field: forms.BoundField, value: Sent) -> str:
    if isinstance(field.field.widget, forms.CheckboxInput):
        return "ticked" if value else "not ticked"
    labels = {str(choice): str(label) for choice, label in getattr(field.field, "choices", ())}
    return ", ".join(labels.get(each, each) for each in (value if isinstance(value, list) else [value])) or "blank"


def _read(texts: list[str]) -> dict[str, Sent]:
    try:
        pairs = [pair for text in texts for pair in json.loads(text).items()]
        return {name: value if isinstance(value, str) else list(map(str, value)) for name, value in pairs}
    except (AttributeError, TypeError, ValueError, RecursionError) as error:
        raise BadRequest("The form is damaged. Reload its page.") from error
