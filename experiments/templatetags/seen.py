import json

from django import template
from django.utils.html import format_html

from experiments.domain.base.seen import fingerprint
from experiments.forms.merging import SEEN_FIELDS, MergingForm

register = template.Library()


@register.simple_tag
def seen(shown: object, form: str = "") -> str:
    """Sends back what the page showed: a MergingForm's values, or a state for `check_unchanged`.

    `form` is the id of the form, if the tag stands outside it.
    """
    if isinstance(shown, MergingForm):
        name, value = SEEN_FIELDS, json.dumps(shown.stored_values(), ensure_ascii=False)
    else:
        name, value = "seen", fingerprint(shown)
    owner = format_html(' form="{}"', form) if form else ""
    return format_html('<input type="hidden" name="{}" value="{}"{}>', name, value, owner)
