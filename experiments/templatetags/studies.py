from django import template

register = template.Library()


@register.filter
def duration(seconds: float | None) -> str:
    """In its two largest units."""
    if not isinstance(seconds, int | float):
        return "–"
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    days, hours = divmod(hours, 24)
    if hours or days:
        return f"{days} d {hours} h" if days else f"{hours} h {minutes} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


@register.filter
def spaced(name: str) -> str:
    return name.replace("_", " ").capitalize()
