"""The shipped translations' upkeep, which needs no GNU gettext. `python -m tests.catalogues` updates them all.

It adds each newly marked text to every django.po, drops those that are gone, compiles django.mo, and lists what is
still to be translated.
"""

import io
import re
from pathlib import Path

import django
from babel.messages import Catalog, extract, mofile, pofile
from django.conf import settings
from django.utils.translation import template, to_locale

ROOT = Path(__file__).parent.parent
LOCALE = ROOT / "experiments" / "translations" / "locale"
KEYWORDS = {"_": None, "gettext": None, "gettext_noop": None, "gettext_lazy": None, "ngettext": (1, 2)}
KEYWORDS |= {"ngettext_lazy": (1, 2), "pgettext": ((1, "c"), 2), "pgettext_lazy": ((1, "c"), 2)}
KEYWORDS |= {"npgettext": ((1, "c"), 2, 3)}


def marked_texts():
    found = Catalog()
    sources = [path for folder in ("experiments", "laconic") for path in sorted((ROOT / folder).rglob("*.py"))]
    for path in [*sorted((ROOT / "templates").rglob("*.html")), *sources]:
        code = path.read_text(encoding="utf-8")
        if path.suffix == ".html":
            # Django turns a template into calls among filler, whose indents Python would refuse.
            code = re.sub(r"(?m)^\s+", "", template.templatize(code))
        if "gettext" in code or "_(" in code:
            for _, text, _, context in extract.extract("python", io.BytesIO(code.encode()), KEYWORDS):
                found.add(text, locations=[(path.relative_to(ROOT).as_posix(), None)], context=context)
    return found


def po_path(language):
    return LOCALE / to_locale(language) / "LC_MESSAGES" / "django.po"


def read(path):
    with path.open("rb") as file:
        return pofile.read_po(file, abort_invalid=True)


def compiled(catalogue):
    mofile.write_mo(file := io.BytesIO(), catalogue)
    return file.getvalue()


def forms_of(text):
    """Of a text that has a plural, each form."""
    return list(text) if isinstance(text, list | tuple) else [text]


def update(path, marked):
    catalogue = read(path)
    marked.creation_date = catalogue.creation_date
    catalogue.update(marked, no_fuzzy_matching=True)
    with path.open("wb") as file:
        pofile.write_po(file, catalogue, width=120, ignore_obsolete=True, include_lineno=False)
    path.with_suffix(".mo").write_bytes(compiled(read(path)))
    return [message.id for message in catalogue if message.id and not all(forms_of(message.string))]


if __name__ == "__main__":
    settings.configure()
    django.setup()
    marked = marked_texts()
    for path in sorted(LOCALE.glob("*/LC_MESSAGES/django.po")):
        for text in update(path, marked):
            print(f"{path.relative_to(ROOT)} lacks {text!r}")
