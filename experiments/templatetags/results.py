"""How the results page writes its numbers, names and figures."""

from collections.abc import Callable
from math import isinf
from typing import Any

from django import template
from django.template import Context
from django.template.loader import render_to_string
from django.utils.html import format_html

from experiments.domain.results import reports
from experiments.templatetags.figures import percent
from laconic.analysis.answer import times
from laconic.analysis.terms import KNOWS, METHOD_NAMES, ONE_COMPARISON, ONE_CURVE, SEARCHES, in_measure
from laconic.core.reductions.measures import RATIO
from laconic.core.words import listed

register = template.Library()


def _signed(text: str) -> str:
    return text.replace("-", "−")


UNITS: dict[str, Callable[[float], str]] = {
    "share": lambda value: f"{value:.1%}",
    "points": lambda value: _signed(f"{100 * value:+z.1f}".replace("+0.0", "0.0")),
    "factor": lambda value: f"{times(value)}×",
    "kappa": lambda value: _signed(f"{value:z.2f}"),
}


def _writer(row: dict[str, Any]) -> Callable[[float], str]:
    """Writes amounts in the row's own measure."""

    def write(value: float) -> str:
        if isinf(value):
            return "never"
        if row["measure"] == RATIO.name:
            return percent(value)
        return f"{value:,.0f}" if value >= 99.95 else f"{value:.3g}"

    return write


@register.simple_tag
def amount(row: dict[str, Any], name: str) -> str:
    return "–" if row[name] is None else _writer(row)(row[name])


@register.simple_tag(takes_context=True)
def factors_figure(context: Context, reduction: str) -> str:
    return ONE_COMPARISON + reduction + in_measure(context["measure"])


@register.simple_tag(takes_context=True)
def curve_figure(context: Context, reduction: str) -> str:
    return ONE_CURVE + reduction + in_measure(context["measure"])


@register.simple_tag
def estimate_or_bound(row: dict[str, Any], name: str, unit: str, bound: str) -> str:
    if not bound:
        return estimate(row, name, unit, "none")
    return f"{bound.replace('_', ' ')} {(_writer(row) if unit == 'amount' else UNITS[unit])(row[name])}"


@register.simple_tag
def estimate(row: dict[str, Any], name: str, unit: str, undefined: str = "undefined", at_most: bool = False) -> str:
    """A value over its 95% interval, or words in place of whichever is missing."""
    write = _writer(row) if unit == "amount" else UNITS[unit]
    value, low, high = row[name], row[f"{name}_low"], row[f"{name}_high"]
    if value is None:
        return format_html('<span class="muted">{}</span>', undefined)
    interval = "too little data" if low is None or high is None else f"{write(low)} to {write(high)}"
    return format_html('{}{}<small class="interval">{}</small>', "at most " if at_most else "", write(value), interval)


@register.simple_tag(takes_context=True)
def observer(context: Context, name: str, marked: bool = True) -> str:
    facts = context["facts"]
    short = format_html('<span title="{}">{}</span>', name, facts["names"].get(name, name))
    if marked and name in facts["below_mean_image"]:
        return format_html('{} <span class="badge warning">worse than the mean image</span>', short)
    return short


@register.filter
def share(value: float | None) -> str:
    return "–" if value is None else UNITS["share"](value)


@register.filter
def factor(value: float) -> str:
    return UNITS["factor"](value)


@register.filter
def verdict_name(verdict: str) -> str:
    return verdict.replace("_", " ").replace("cannot", "can’t").capitalize()


@register.filter
def method_name(method: str) -> str:
    return METHOD_NAMES[method] + (f" ({KNOWS})" if method in SEARCHES else "")


@register.inclusion_tag("results/files.html", takes_context=True)
def files(context: Context, name: str) -> dict[str, Any]:
    """Links to a table, and to its figure if it has one."""
    facts = context["facts"]
    name = reports.variant(facts, name, context["suffix"], context["measure"])
    is_there = reports.table_behind(name) in facts["tables"]
    return {"study": context["study"], "name": name, "is_there": is_there, "is_drawn": name in facts["figures"]}


@register.simple_block_tag(takes_context=True)
def figure(context: Context, content: str, name: str, title: str) -> str:
    """A figure with its caption and downloads, if the report has its data."""
    own = files(context, name) | {"title": title, "caption": content, "report": context["report"]}
    return render_to_string("results/figure.html", own) if own["is_there"] else ""


register.filter(listed)
