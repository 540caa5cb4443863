from django import template
from django.utils.formats import get_format

register = template.Library()


@register.filter
def percent(share: float | None) -> str:
    """Small shares keep two significant figures, since ratios of bytes span four orders of magnitude."""
    if not isinstance(share, int | float):
        return "–"
    return f"{share:.0%}" if share >= 0.0995 else f"{share * 100:.2g}%".replace(".", get_format("DECIMAL_SEPARATOR"))
