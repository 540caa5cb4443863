from django import template

from experiments.models import Photo
from laconic.core.reductions import ALL_LEVELS, Setting, rendered_size

register = template.Library()
GLUE = "\N{NO-BREAK SPACE}"


@register.filter
def measures(setting: Setting, photo: Photo) -> str:
    """Such as “12 × 9 px, 4 levels”."""
    width, height = rendered_size(photo.size, setting)
    levels = "" if setting.levels == ALL_LEVELS else f", {setting.levels}{GLUE}level{'s' * (setting.levels > 1)}"
    return f"{width}{GLUE}×{GLUE}{height}{GLUE}px{levels}"


@register.filter
def outline(setting: Setting) -> str:
    """The crop's box, as an SVG path."""
    return f"M{setting.left} {setting.top}H{setting.right}V{setting.bottom}H{setting.left}Z"


@register.filter
def crops(setting: Setting, photo: Photo) -> bool:
    return setting[:4] != (0, 0, *photo.size)


@register.filter
def hundredths(share: float) -> str:
    """One decimal of a percentage, so that a column of errors lines up."""
    return f"{share * 100:.1f}"
