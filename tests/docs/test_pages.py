"""The docs' links lead somewhere, and the commands that they name exist."""

import re
import runpy

import click
import pytest

from laconic.cli import main
from laconic.files.datasets import find_photos, on_disk
from tests.docs.examples import EXAMPLES, FENCED, PAGES, ROOT

SPAN = re.compile(r"`([^`]+)`")
OPTION = re.compile(r"(?<![\w-])--?[a-z][\w-]*")
# The words up to the end of a line, a comment or a pipe.
INVOCATION = re.compile(r"(?<![\w/.-])(?<!from )(?<!import )(?:laconic|\./run) +([a-z-][^\n#|;&]*)")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(text, page):
    for link in re.findall(r"\]\(([^):]+)\)", SPAN.sub("code", FENCED.sub("", text))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def options_of(command):
    return {"-h", "--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))}


def commands_under(command):
    yield command
    if isinstance(command, click.Group):
        for name in command.list_commands(None):
            yield from commands_under(command.get_command(None, name))


def unknown_words(text):
    """In code, the commands and options that `laconic` lacks. An option that stands alone may be any program's."""
    spans = [" ".join(span.split()) for span in SPAN.findall(FENCED.sub("", text))]
    code = "\n".join([*(block["code"] for block in FENCED.finditer(text)), *spans])
    for line in INVOCATION.findall(code.replace("\\\n", " ")):
        command, words = main, line.split()
        if words[0] == "test":  # ./run's own, which hands its options to pytest
            continue
        while isinstance(command, click.Group) and words and re.fullmatch(r"[a-z][a-z-]*", words[0]):
            command = command.get_command(None, words.pop(0))
        if command is None or not options_of(command).issuperset(OPTION.findall(line)):
            yield line.strip()
    anywhere = set().union(*map(options_of, commands_under(main)))
    for script in ROOT.glob("benchmarks/**/*.py"):
        anywhere.update(OPTION.findall(script.read_text("utf-8")))
    yield from (span for span in spans if span.startswith("--") and not anywhere.issuperset(OPTION.findall(span)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_commands_exist(page):
    text = page.read_text("utf-8")
    assert not [*broken_links(text, page), *unknown_words(text)]
    assert "\n\n    " not in FENCED.sub("```", text), "Put code in a fenced block, so that test_examples.py runs it."


def test_the_files_and_variables_that_pages_name_exist():
    folders = ("laconic", "classifiers", "experiments", "tests", "benchmarks", "static")
    files = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in (".py", ".js", ".R")]
    paths, source = "\n".join(map(str, files)) + "\n", "".join(path.read_text("utf-8") for path in files)
    examples = {example.file for example in EXAMPLES}
    for page in PAGES:
        text = page.read_text("utf-8")
        for name in set(re.findall(r"`([\w/]+\.(?:py|js|R))`", text)) - examples:
            assert f"/{name}\n" in paths, (page.name, name)
        for name in re.findall(r"LACONIC_\w+", text):
            assert name in source, (page.name, name)


def test_the_checks_notice_what_is_wrong():
    links = "[a](nowhere.md) [b](#nowhere) [c](docs/method.md#nowhere) [d](docs/method.md#measures)"
    assert len(list(broken_links(links, ROOT / "README.md"))) == 3
    commands = "`laconic fly` `./run study fly` `laconic serve --fly` `--fly` `laconic serve --port 1` `--port`"
    assert len(list(unknown_words(commands))) == 4


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text("utf-8").partition("## Docs")[2]
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in table]


def test_the_tutorials_zip_holds_each_starter_photo_both_ways_up_with_its_credit(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runpy.run_path(ROOT / "docs/tutorial/make_photos.py")
    photos = find_photos(on_disk([tmp_path / "pictures.zip"])).photos
    assert len({(photo.item, photo.attributes["orientation"]) for photo in photos}) == 52
    assert len({photo.item for photo in photos}) == 26
    assert all(photo.label and photo.author and photo.licence for photo in photos)
