from django import template

from experiments.models import Photo, Study
from laconic.analysis.gap.answer import points
from laconic.core.reductions import AnySetting, extent

register = template.Library()
register.filter(points)


@register.simple_tag
def described(setting: AnySetting, photo: Photo, study: Study, reduction: str) -> str:
    """Such as “12 × 9 px, 4 levels”."""
    return study.reduction(reduction).describe(photo.size, setting)


@register.filter
def outline(setting: AnySetting, photo: Photo) -> str:
    """The crop's box, as an SVG path."""
    box = extent(photo.size, setting)
    return f"M{box.left} {box.top}H{box.right}V{box.bottom}H{box.left}Z"


@register.filter
def crops(setting: AnySetting, photo: Photo) -> bool:
    box = extent(photo.size, setting)
    return (box.right - box.left, box.bottom - box.top) != photo.size


@register.filter
def hundredths(share: float) -> str:
    """One decimal of a percentage, so that a column of errors lines up."""
    return f"{share * 100:.1f}"
