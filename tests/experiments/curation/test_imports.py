import io

import pytest
from click.testing import CliRunner
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from PIL import Image
from playwright.sync_api import expect

from experiments.domain.base import store
from experiments.domain.curation import importing, plans
from experiments.domain.curation.classes import create_set, entries_of, fingerprint, save_edit
from experiments.domain.curation.import_reports import shortfall
from experiments.domain.curation.uploads import MAX_UPLOAD_BYTES
from experiments.models import Collection, Import, Job, Photo
from laconic.cli import main
from laconic.core.errors import LaconicError
from laconic.core.source import load_source
from laconic.files.datasets import Choices, File
from tests.factories import make_collection, make_user, run_jobs
from tests.photo_files import as_folder, idx_pair, picture, zipped

pytestmark = pytest.mark.django_db
MANY = {f"{label}/{label}{n}.png": picture([ord(label[0]), n]) for label in ("lion", "tiger") for n in range(10)}


def bring(collection, contents, progress=lambda *_: None, opened=None, choices=None, **options):
    def file(name):
        def open_():
            if opened is not None:
                opened.append(name)
            return io.BytesIO(contents[name])

        return File(name, len(contents[name]), open_)

    run = Import.objects.create(collection=collection, **options)
    choices, classes = choices or Choices(), collection.class_set.mapping()
    listing = plans.read_for(list(map(file, contents)), choices, classes)
    importing.import_photos(run, plans.make_plan(listing, choices, classes), progress)
    return run


def outcomes(run):
    return dict(run.lines.values_list("name", "outcome"))


def names(collection):
    return {photo.file_name for photo in collection.photos.all()}


@pytest.fixture
def own(client):
    client.force_login(user := make_user())
    return make_collection(0, owner=user)


def test_each_file_is_accounted_for_and_a_repeat_adds_nothing(own):
    contents = {
        "lion/a.png": picture(1),
        "lion/a.bmp": picture(1, "BMP"),
        "lion/no extension": picture(2, "JPEG"),
        "tiger/a.png": picture(1),
        "tiger/cut.png": picture(3)[:100],
        "horse/a.png": picture(4),
        "LICENSE": b"Words",
    }
    expected = ["added", "present", "added", "conflict", "unreadable", "unlabelled", "passed_over"]
    assert outcomes(bring(own, contents)) == dict(zip(contents, expected, strict=True))
    assert "added" not in outcomes(bring(own, contents)).values()
    assert own.photos.count() == 2


def test_stored_pixels_are_the_source_and_carry_no_metadata(own):
    (exif := Image.Exif()).update({0x0112: 6, 0x013B: "Somebody"})
    Image.open(io.BytesIO(picture(9))).save(jpeg := io.BytesIO(), "JPEG", exif=exif, comment="Somebody", dpi=(72, 72))
    bring(own, {"lion/a.jpg": jpeg.getvalue()})
    stored = Image.open(io.BytesIO(store.read(store.source_name(own.photos.get().digest))))
    assert (stored.size, stored.tobytes(), stored.info) == ((12, 16), load_source(jpeg).tobytes(), {})


def test_a_sample_is_balanced_repeatable_and_opens_only_what_it_draws(own):
    run = bring(own, MANY, opened=(opened := []), per_class=3)
    assert sorted(own.photos.values_list("label", flat=True)) == ["lion"] * 3 + ["tiger"] * 3
    assert (len(opened), run.not_drawn, shortfall(run)) == (6, 14, "Fewer than 3 photos: wolf (0).")
    bring(again := make_collection(0), {"all.zip": zipped(dict(reversed(MANY.items())))}, per_class=3)
    bring(other := make_collection(0), MANY, per_class=3, seed=2)
    assert names(own) == names(again) != names(other)
    bring(mended := make_collection(0), MANY | {opened[0]: b"broken"}, per_class=3)
    assert (len(names(mended)), len(names(mended) & names(own))) == (6, 5)


def test_an_import_stops_when_the_classes_change_and_can_be_resumed(own):
    def edit(done, total):
        save_edit(own.class_set, entries_of(own.class_set)[:2], fingerprint(own.class_set))

    with pytest.raises(LaconicError, match="edited during the import"):
        bring(own, MANY, edit)
    bring(own, MANY)
    assert own.photos.count() == 20


def test_a_table_adds_credits_but_no_script_for_a_url(own):
    bring(own, {"lion/a.png": picture(1)})
    bring(own, {"lion/a.png": picture(1), "t.csv": b"file,credit,license,url\na,A. Name,CC0,javascript:alert(1)"})
    assert (own.photos.get().credit, own.photos.get().url) == ("A. Name, CC0", "")


def test_an_upload_is_imported_by_a_job_and_reported(client, own):
    upload = SimpleUploadedFile("cats.zip", zipped(MANY | {"=horse/a.png": picture(1), "__MACOSX/._a.png": b"x"}))
    report = client.post(f"/collections/{own.pk}/add/", {"files": upload, "seed": 1}).json()["report"]
    assert client.get(f"{report}progress").json()["status"] == "queued"
    ((_, _, stored),) = Import.objects.get().uploads
    run_jobs()
    assert "its folder “=horse” is not a class" in client.get(report).text
    assert not own.photos.exists()
    client.post(f"{report}plan/", {"accept": "", "seed": 1})
    run_jobs()
    assert "its folder “=horse” is not a class" in client.get(report).text
    assert len(client.get(f"{report}report.csv").getvalue().splitlines()) == 22
    assert (own.photos.count(), default_storage.exists(stored)) == (20, False)
    client.force_login(make_user())
    assert {client.get(report + page).status_code for page in ("", "progress", "report.csv")} == {404}


def test_an_upload_can_fail_or_be_stopped(client, own):
    def upload(name, data):
        files = SimpleUploadedFile(name, data)
        return client.post(f"/collections/{own.pk}/add/", {"files": files, "seed": 1}).json()["report"]

    broken, stopped = upload("a.zip", b"not a zip"), upload("b.zip", zipped(MANY))
    client.post(f"{stopped}stop/")
    run_jobs()
    assert "a.zip: damaged" in client.get(broken).text
    assert "has not finished" in client.get(stopped).text
    assert not own.photos.exists()


def planned(client, collection, files):
    upload = SimpleUploadedFile("a.zip", zipped(files))
    address = client.post(f"/collections/{collection.pk}/add/", {"files": upload, "seed": 1}).json()["report"]
    run_jobs()

    def answer(**fields):
        client.post(f"{address}plan/", {"seed": 1, **fields})
        run_jobs()
        return client.get(address).text

    return answer


def test_the_page_asks_then_shows_and_only_then_imports(client, own):
    new = Collection.objects.create(name="New", class_set=create_set("New", own.owner, None), owner=own.owner)
    answer = planned(client, new, {"pets/cat/1.png": picture(1), "wild/mouse/1.png": picture(2)})
    assert "Which level names the classes?" in answer(accept="")
    assert "computer mouse" in answer(accept="", folder_level="2")
    assert not (new.photos.exists() or new.class_set.classes.exists())
    answer(accept="", folder_level="2", accepted_members="cat")
    assert (new.photos.count(), list(map(len, new.class_set.mapping().members))) == (2, [5, 0])


def test_a_plan_that_no_longer_holds_is_shown_again(client, own):
    answer = planned(client, own, MANY | {"cub/a.png": picture(1)})
    assert "The plan has changed" in answer(accept="", seen="an earlier plan")
    assert "Goes to “lion”" in answer(accept="", class_0="=lion")
    save_edit(own.class_set, entries_of(own.class_set)[::2], fingerprint(own.class_set))
    assert "“tiger” is not a class" in answer(accept="", class_0="=lion")
    assert not own.photos.exists()
    answer(accept="", class_0="=lion")
    assert own.photos.count() == 11


def test_an_upload_that_nobody_accepts_is_discarded(client, own):
    answer = planned(client, own, MANY)
    ((_, _, stored),) = Import.objects.get().uploads
    Job.objects.update(due_at=timezone.now())
    run_jobs()
    assert "discarded" in answer(accept="")
    assert not (default_storage.exists(stored) or own.photos.exists())


def test_bad_uploads_are_refused(client, own):
    address = f"/collections/{own.pk}/add/"
    assert client.post(address, {"seed": 1}).status_code == 400
    assert client.post(address, {"files": SimpleUploadedFile("a.png", picture(1)), "seed": -1}).status_code == 400
    assert client.post(address, CONTENT_LENGTH=str(MAX_UPLOAD_BYTES + 1)).status_code == 413
    client.handler.enforce_csrf_checks = True
    assert client.post(address, {"files": SimpleUploadedFile("a.png", picture(1)), "seed": 1}).status_code == 403
    assert not Import.objects.exists()


def test_a_folder_comes_in_from_a_browser_and_makes_its_classes(client, own, live_server, page, tmp_path):
    many = {f"{'é' * 50}{n % 2}/{n}.png": picture(n) for n in range(120)}  # more files than Django takes in one form
    page.context.add_cookies([{"name": "sessionid", "value": client.session.session_key, "url": live_server.url}])
    page.goto(f"{live_server.url}/collections/new/")
    page.get_by_label("Name").fill("Mine")
    page.get_by_text("Next: add photos").click()
    with page.expect_file_chooser() as chooser:
        page.locator("[data-opens=folder]").click()
    chooser.value.set_files(as_folder(tmp_path, many))
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_jobs()
    expect(page.locator(".planned img")).to_have_count(8)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Waiting for a worker")).to_be_visible()
    run_jobs()
    page.get_by_text("Review the photos").click()
    page.locator(".tiles img").nth(0).click()
    page.locator(".tiles img").nth(3).click(modifiers=["Shift"])
    page.get_by_role("button", name="Retire").click()
    expect(page.get_by_text("4 photos retired")).to_be_visible()
    assert Collection.objects.get(name="Mine").class_set.mapping().names == ("é" * 50 + "0", "é" * 50 + "1")
    assert Photo.objects.filter(is_retired=False).count() == 116


@pytest.fixture
def command(monkeypatch, own):
    monkeypatch.setattr("laconic.cli.import_photos.open_site", lambda: None)  # it is open, inside a transaction
    return lambda *arguments: CliRunner().invoke(main, ["import", *map(str, arguments)])


def test_the_command_imports_and_reports(command, tmp_path):
    folder = as_folder(tmp_path / "cats", MANY | {"lion/bad.png": b"bad"})
    result = command(folder, "--report", tmp_path / "report.csv")
    assert "Added: 20\nUnreadable: 1\n  cats/lion/bad.png: not a readable image" in result.output
    assert len((tmp_path / "report.csv").read_text().splitlines()) == 22
    assert "Already there: 20" in command(folder).output


def test_the_command_gives_idx_files_classes_of_their_own(command, tmp_path):
    as_folder(tmp_path, idx_pair([1, 0, 2] * 4))
    assert command(tmp_path / "t10k-images-idx3-ubyte", "--collection", "Digits", "--per-class", 2).exit_code == 0
    digits = Collection.objects.get(name="Digits")
    assert (digits.class_set.mapping().names, digits.photos.count()) == (("0", "1", "2"), 6)


def test_a_command_that_brings_nothing_fails_and_leaves_nothing(command, tmp_path):
    folder = as_folder(tmp_path / "cars", {"audi/a.png": picture(1), "fiat/a.png": picture(2)})
    result = command(folder)
    assert (result.exit_code, "--new-classes" in result.output) == (1, True)
    assert not Collection.objects.filter(name="cars").exists()
    assert "Added: 2" in command(folder, "--new-classes", "Cars").output


def test_a_dry_run_stores_nothing_and_the_advice_leads_to_the_right_result(command, tmp_path):
    files = {"train/a.png": picture(1), "train/b.png": picture(2), "t.csv": b"id,breed\na,pug\nb,beagle"}
    arguments = as_folder(tmp_path / "dogs", files), "--new-classes", "Dogs"
    stopped = command(*arguments)
    assert (stopped.exit_code, "--label-column breed" in stopped.output) == (1, True)
    assert "pug: 1, such as dogs/train/a.png" in command(*arguments, "--label-column", "breed", "--dry-run").output
    assert not Collection.objects.filter(name="dogs").exists()
    assert "--accept-members" in command(*arguments, "--label-column", "breed").output
    command(*arguments, "--label-column", "breed", "--accept-members", "pug")
    assert Collection.objects.get(name="dogs").class_set.mapping().members == ((), ("n02110958",))


def test_the_report_replaces_only_an_earlier_report(command, tmp_path):
    folder = as_folder(tmp_path / "cats", {"a.png": picture(1), "labels.csv": b"file,label\na,lion"})
    assert "is not a report" in command(folder, "--report", folder / "labels.csv").output
    assert (folder / "labels.csv").read_bytes() == b"file,label\na,lion"
    assert [command(folder, "--report", tmp_path / "report.csv").exit_code for _ in range(2)] == [0, 0]
