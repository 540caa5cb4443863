import hashlib
import json

import pytest
from click.testing import CliRunner

from experiments.models import Study
from laconic.cli import main
from tests.docs.examples import EXAMPLES
from tests.factories import make_collection, make_study, make_user, play

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def already_migrated(monkeypatch):
    monkeypatch.setattr("laconic.cli.study.open_site", lambda: None)


def run(*words, code=0, text=None):
    result = CliRunner().invoke(main, ["study", *words], input=text, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def test_a_studys_life_from_a_short_file():
    user, photos = make_user(), make_collection(4)
    text = f'name = "By script"\ncollection = "{photos.name}"\nclassifiers = []\nexit_completed = "SECRET"'
    made = run("create", "-", "--owner", user.username, text=text)
    assert made.stdout == "by-script\n" and made.output.endswith("by-script\n") and "No classifier" in made.stderr
    study = Study.objects.get(owner=user)
    assert "opening writes it" in run("show", study.slug, "--protocol", code=1).stderr
    assert "not been opened" in run("pause", study.slug, code=1).stderr

    opened = run("open", study.slug)
    assert opened.stdout == f"http://127.0.0.1:8000/join/{study.link}/\n"
    assert hashlib.sha256(run("show", study.slug, "--protocol").stdout_bytes).hexdigest() in opened.stderr
    play(Study.objects.get())
    assert "1 arrived, 0 playing, 1 finished" in run("status", study.slug).stdout
    for verb, status in (("pause", "paused"), ("open", "open"), ("close", "closed")):
        run(verb, study.slug)
        assert json.loads(run("status", study.slug, "--json").stdout)["status"] == status
    assert run("list").stdout.splitlines()[1].split()[:5] == ["by-script", "closed", "ladder", "1", user.username]
    assert json.loads(run("list", "--json").stdout)[0]["finished"] == 1
    assert "SECRET" not in run("show", study.slug).stdout
    assert "SECRET" in run("show", study.slug, "--with-codes").stdout


def test_the_manuals_short_file_opens():
    (text,) = (example.code for example in EXAMPLES if example.file == "blur.toml")
    run("open", run("create", "-", "--collection", make_collection().name, text=text).stdout.strip())
    assert Study.objects.get().exclusion_rules["failed_catch_trials"] == {"failed_catch_share": 0.5}


def test_what_show_prints_creates_the_same_study():
    shown = run("show", make_study().slug).stdout
    assert run("show", run("create", "-", text=shown).stdout.strip()).stdout == shown


def test_a_draft_that_cannot_open_is_made_and_says_why():
    text = 'name = "Long"\ncollection = "Far"\ntrials_per_person = 500\nclassifiers = []'
    assert "collection: You have no collection named “Far”" in run("create", "-", text=text, code=1).stderr
    made = run("create", "-", "--collection", make_collection().name, text=text)
    assert "Cannot open yet: Each person is to have 500 trials" in made.stderr
    assert "500 trials" in run("open", "long", code=1).stderr
