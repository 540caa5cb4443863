"""A researcher's texts, as participants read them."""

from typing import Any

from django import template
from django.utils.html import linebreaks
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from experiments.models import Study

register = template.Library()


class TextMarkdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(("https://", "http://", "mailto:"))


def _link(renderer: Any, tokens: Any, place: int, options: Any, env: Any) -> str:
    # The page's own address may be a secret, and leaving it would lose the person's place.
    tokens[place].attrs |= {"rel": "noreferrer", "target": "_blank"}
    return renderer.renderToken(tokens, place, options, env)


def _heading(renderer: Any, tokens: Any, place: int, options: Any, env: Any) -> str:
    tokens[place].tag = "h2" if tokens[place].tag == "h1" else "h3"  # the page has its own h1
    return renderer.renderToken(tokens, place, options, env)


# An image would tell another site who is reading. Text that was pasted with an indent is not meant as code.
MARKDOWN = TextMarkdown("commonmark", {"html": False, "breaks": True}).disable(["image", "code"])
MARKDOWN.add_render_rule("link_open", _link)
MARKDOWN.add_render_rule("heading_open", _heading)
MARKDOWN.add_render_rule("heading_close", _heading)


@register.filter
def as_text_of(text: str, study: Study) -> SafeString:
    html = linebreaks(text, autoescape=True) if study.has_plain_texts else MARKDOWN.render(text)
    return mark_safe(f'<div class="own-text">{html}</div>')
