"""Finds the examples in the docs."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
FENCED = re.compile(r"^ *```(?P<language>\w*)\n(?P<code>.*?)^ *```", re.MULTILINE | re.DOTALL)


class Example(NamedTuple):
    page: str
    heading: str
    language: str
    code: str
    file: str  # its name, if the sentence before it ends with one, as in "Here is `mine.py`:"

    @property
    def start(self):
        """Its page and first line, by which lists name it."""
        return self.page, self.code.partition("\n")[0].partition("#")[0].strip()


def examples_in(page):
    text = page.read_text("utf-8")
    for block in FENCED.finditer(text):
        before = FENCED.sub("```", text[: block.start()])
        heading = re.findall(r"^#+ (.*)", before, re.MULTILINE)[-1]
        named = re.search(r"`([\w-]+\.\w+)`:\s*\Z", before)
        if block["language"] != "mermaid":  # a diagram
            yield Example(page.name, heading, block["language"], textwrap.dedent(block["code"]), named and named[1])


EXAMPLES = [example for page in PAGES for example in examples_in(page)]
# tests/system/test_notebook.py runs these, with a worker and participants.
NOTEBOOK = [example for example in EXAMPLES if example.heading == "A site from a notebook"]
