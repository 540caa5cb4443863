from django import template

from experiments.domain.design.budget import USELESS_WIDTH

register = template.Library()


@register.filter
def as_width(width: float) -> str:
    """With no more digits than a forecast deserves."""
    if width >= USELESS_WIDTH:
        return f"over {USELESS_WIDTH}"
    return f"{width:.{2 if width < 3 else 1 if width < 10 else 0}f}"
