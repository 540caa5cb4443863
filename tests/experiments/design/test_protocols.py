import hashlib
import io
import tomllib
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from experiments.domain.design import studies
from experiments.domain.design.designs import design_of
from experiments.models import Protocol, Study
from tests.factories import make_collection, make_study, make_user

pytestmark = pytest.mark.django_db


@pytest.fixture
def owner(client):
    client.force_login(user := make_user())
    return user


def bundle_of(client, study):
    return zipfile.ZipFile(io.BytesIO(b"".join(client.get(f"/studies/{study.slug}/export/tables.zip"))))


def upload(client, data, **fields):
    return client.post("/studies/new/file/", {"file": SimpleUploadedFile("study.toml", data), **fields}, follow=True)


def test_opening_writes_a_protocol_that_nothing_later_changes(client, owner):
    rules = {"long_absence": {"longest_absence_seconds": 45}}
    study = make_study(opened=False, owner=owner, exit_completed="SECRET", exclusion_rules=rules, consent_text="É\n\nb")
    address = f"/studies/{study.slug}/protocol.toml"
    assert client.get(address).status_code == 404
    studies.open_study(study)
    data = client.get(address).content
    record = tomllib.loads(data.decode())["protocol"]
    assert record["opened_at"] == study.opened_at.replace(microsecond=0) and "45 s" in record["excluded_for"][0]
    assert record["participants_to_fill"] == 90
    assert b"SECRET" not in data and study.link.encode() not in data

    Study.objects.update(judgements_wanted=3, name="Renamed")
    study.observers.create(name="resnet18.a1_in1k")
    for status in ("closed", "open"):
        client.post(f"/studies/{study.slug}/status/", {"status": status})
    page, digest = client.get(f"/studies/{study.slug}/settings/").text, hashlib.sha256(data).hexdigest()
    assert client.get(address).content == data and digest in page
    assert "Changed since: the number of judgements wanted, the set of classifiers." in page
    bundle = bundle_of(client, study)
    assert bundle.read("protocol-at-opening.toml") == data
    assert f"{digest}  protocol-at-opening.toml" in bundle.read("SHA256SUMS").decode()


def test_a_study_from_before_protocols_is_not_given_one(client, owner):
    study = make_study(owner=owner)
    Protocol.objects.all().delete()
    studies.open_study(study)
    assert "This study has no protocol" in client.get(f"/studies/{study.slug}/settings/").text
    bundle = bundle_of(client, study)
    assert "protocol-at-opening.toml" not in bundle.namelist() and b"No protocol" in bundle.read("README.txt")


@pytest.mark.parametrize("file", ["design", "protocol"])
def test_a_downloaded_file_makes_the_same_draft(client, owner, file):
    study = make_study(owner=owner, exit_completed="SECRET", time_limit=20)
    data = client.get(f"/studies/{study.slug}/{file}.toml").content
    page = upload(client, data).text
    draft = Study.objects.get(status="draft", owner=owner)
    assert design_of(draft) == design_of(study) and not draft.exit_completed and "The original" not in page


def test_a_file_from_another_site_can_be_given_other_photos(client, owner):
    study = make_study(owner=owner)
    data = client.get(f"/studies/{study.slug}/design.toml").content.replace(study.collection.name.encode(), b"<Far>")
    refusal = upload(client, data)
    assert refusal.status_code == 400 and "no collection named “&lt;Far&gt;”" in refusal.text
    page = upload(client, data, collection=make_collection(4).pk).text
    assert "The original showed 9 photos, and this draft shows 12." in page
