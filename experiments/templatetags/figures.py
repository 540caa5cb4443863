from django import template
from django.utils.formats import get_format

from experiments.models import Study

register = template.Library()


@register.filter
def percent(share: float | None) -> str:
    """Small shares keep two significant figures, since ratios of bytes span four orders of magnitude."""
    if not isinstance(share, int | float):
        return "–"
    return f"{share:.0%}" if share >= 0.0995 else f"{share * 100:.2g}%".replace(".", get_format("DECIMAL_SEPARATOR"))


@register.filter
def named_in(name: str, study: Study) -> str:
    """A classifier's readable name, such as ResNet-50."""
    return study.classifier_names.get(name, name)
