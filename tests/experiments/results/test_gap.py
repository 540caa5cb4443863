"""The recognition gap, from the settings page to the gallery."""

import shutil
from collections import Counter

import pytest

from experiments.domain.design import studies
from experiments.domain.design.drafts import create_draft
from experiments.domain.design.readiness import assess
from experiments.domain.play import sessions
from experiments.domain.play.flags import flags_by_session
from experiments.domain.results import reports
from experiments.domain.results.export.bundle import bundle_chunks
from experiments.models import Cell, Report, Study, Trial
from laconic.bundle.verify import verify
from laconic.core.descendants import descendants, is_descendant, split_origin
from laconic.core.reductions import parse_setting, setting_from
from tests.bundle.test_verify import change_row, read
from tests.factories import make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db


def source_study(steps=4, **fields):
    """One person has recognised each of its six photos."""
    fields = {"reductions": ["crop"], "per_class": 2, "trials_per_person": 6, "owner": make_user()} | fields
    source = make_study(**fields)
    run_jobs()
    play(source, steps=steps)
    return source


def gap_study(source, opened=True, **fields):
    study = create_draft(Study(name="Gap", kind="cross_test", source=source, owner=source.owner))
    defaults = {"practice_trials": 0, "catch_trials": 0, "trials_per_person": 6, "origins": ["people"]}
    Study.objects.filter(pk=study.pk).update(**defaults | {"shows_descendants": True} | fields)
    study.refresh_from_db()
    if opened:
        studies.open_study(study)
    return study


def misses_descendants(turn):
    return "wrong" if is_descendant(turn.origin) else "right"


def tables_of(study, *names):
    reports.state_of(study)
    run_jobs()
    return reports.tables(Report.objects.get(study=study), names).values()


def test_only_a_cross_test_offers_the_setting(client):
    source = source_study()
    study = gap_study(source, opened=False, shows_descendants=False)
    client.force_login(source.owner)
    assert "recognition gap" not in client.get(f"/studies/{source.slug}/settings/").text
    assert "Measure the recognition gap" in client.get(f"/studies/{study.slug}/settings/").text
    before = assess(study)
    study.shows_descendants = True
    assert (assess(study).cells, assess(study).participants) == (6 * before.cells, 6 * before.participants)


def test_people_meet_one_picture_of_each_photo_and_all_are_judged_equally_before_any_worker_comes():
    study = gap_study(source_study(), origins=["people", "original"])
    for _ in range(12):
        assert len(set(play(study).trials.values_list("photo", flat=True))) == 6
    assert Counter(study.cells.values_list("taken", flat=True)) == {1: 72}
    for trial in Trial.objects.filter(session__study=study).select_related("cell", "photo"):
        parent, name = split_origin(trial.cell.origin)
        image = setting_from(study.cells.get(photo=trial.photo, origin=parent).frames[0][0])
        assert parse_setting(trial.setting) == (descendants(trial.photo.size, image)[name] if name else image)
        assert trial.cell.frames == [[list(parse_setting(trial.setting)), trial.bytes]]


def test_images_without_descendants_are_shown_alone_and_no_more_often():
    source = source_study(reductions=["crop", "blur"], per_class=1, trials_per_person=3)
    play(source, steps=4)
    study = gap_study(source, trials_per_person=3)
    assert "3 of the 6 images will be shown without descendants" in " ".join(assess(study).notes)
    assert Counter(study.cells.values_list("reduction", flat=True)) == {"crop": 18, "blur": 3}
    for _ in range(7):
        play(study)
    assert set(study.cells.values_list("taken", flat=True)) == {1}
    assert "No chosen image has descendants" in assess(gap_study(source, False, reductions=["blur"])).problems[-1]


def test_nobody_is_flagged_for_missing_descendants():
    study = gap_study(source_study(per_class=10, trials_per_person=30), trials_per_person=30)
    study.cells.filter(origin="people").update(taken=100)  # so that the person gets descendants alone
    session = play(study, misses_descendants)
    assert session.trials.filter(outcome="wrong").count() == 30
    assert not any("hance" in flag for flag in flags_by_session(study.sessions.all())[session.pk])


def test_descendants_are_erased_with_their_image():
    source = source_study()
    study = gap_study(source, origins=["people", "original"])
    play(study)
    sessions.withdraw(source.sessions.get())
    run_jobs()
    erased = study.cells.filter(origin__startswith="people")
    assert Counter(erased.values_list("role", flat=True)) == {Cell.Role.ERASED: 36}
    assert all(cell.frames[0][0][2] - cell.frames[0][0][0] == 1 for cell in erased)
    assert study.cells.main().count() == 36


def test_before_any_answer_there_is_no_gap_and_the_gallery_still_shows_the_pictures(client):
    source = source_study()
    draft, study = gap_study(source, opened=False), gap_study(source)
    client.force_login(source.owner)
    assert "Open the study" in client.get(f"/studies/{draft.slug}/gallery/").text
    assert client.get(f"/studies/{study.slug}/gallery/").text.count("People: none yet") == 36
    assert not tables_of(study, "gap")
    study.cells.exclude(origin="people").update(taken=1)  # so that the person gets no descendant
    play(study)
    assert not tables_of(study, "gap")
    assert "There is no gap yet" in client.get(f"/studies/{study.slug}/results/").text


@pytest.fixture
def played():
    """People recognise every image and no descendant. The source's people were right every time."""
    study = gap_study(source_study(baselines=["mean-image"]), origins=["people", "mean-image", "original"])
    run_jobs()
    for _ in range(18):
        play(study, misses_descendants)
    return study


def test_results_give_the_gap_in_words_figures_and_methods(played, client):
    [gaps] = tables_of(played, "gap")
    by_observer = {(row["origin"], row["observer"]): row for row in gaps}
    assert by_observer["people", "People"]["gap"] == 1 and by_observer["people", "People"]["judgements"] >= 36
    assert by_observer["people", "mean-image"]["gap"] == 0  # it goes by colour, which descendants keep
    [matrix] = tables_of(played, "matrix")
    assert {row["accuracy"] for row in matrix if row["observer"] == "People"} == {1}
    client.force_login(played.owner)
    page = client.get(f"/studies/{played.slug}/results/").text
    assert "People recognise 100% of these images and 0% of their descendants: a gap of 100 points" in page
    assert "Ullman, Assif, Fetaya and Harari" in page and "gap.svg" in page
    assert client.get(f"/studies/{played.slug}/results/gap.pdf").content.startswith(b"%PDF")


def test_a_machines_own_images_are_left_out_of_its_gap():
    study = gap_study(source_study(baselines=["mean-image"]), False, origins=["people", "mean-image"])
    # Its real minimal images are too small to have descendants.
    study.source.observers.get().results.update(minimal_setting="4,4,24,24,48,256")
    studies.open_study(study)
    run_jobs()
    for _ in range(12):
        play(study, misses_descendants)
    [gaps] = tables_of(study, "gap")
    assert {(row["origin"], row["observer"]): row["images"] for row in gaps} == {
        ("people", "People"): 6,
        ("people", "mean-image"): 6,
        ("all", "People"): 12,
        ("all", "mean-image"): 6,
        ("mean-image", "People"): 6,
    }


def test_the_gallery_shows_an_image_among_its_descendants_to_members(played, client):
    address = f"/studies/{played.slug}/gallery/"
    client.force_login(played.owner)
    reply = client.get(address, {"origin": "people", "class": "lion"})
    first, _ = reply.context["cards"]
    assert [bool(each.right) for each in first.pictures] == [True] + [False] * 5 and first.peoples_gap == 1
    assert all(each.trials and each.verdicts[0].is_right for each in first.pictures)
    shown = played.cells.filter(photo=first.photo, origin__startswith="people").order_by("pk")
    assert [each.setting for each in first.pictures] == [setting_from(cell.frames[0][0]) for cell in shown]
    image = f"/photos/{first.photo.pk}/image.png?setting={first.pictures[1].setting}"
    assert image in reply.text and client.get(image).status_code == 200
    assert client.get(address, {"origin": "nobody"}).status_code == 404
    client.force_login(make_user())
    assert client.get(address).status_code == client.get(f"/gallery/{played.slug}/").status_code == 404


def test_the_bundle_names_each_family_and_verifies(played, tmp_path):
    (tmp_path / "bundle.zip").write_bytes(b"".join(bundle_chunks(played)))
    shutil.unpack_archive(tmp_path / "bundle.zip", folder := tmp_path / "bundle")
    report = verify(folder)
    assert (report.differences, report.unchecked) == ([], [])
    assert report.images == report.verdicts == played.cells.count()
    trials = read(folder / "trials.csv")
    assert {(row["descendant"] == "", row["outcome"]) for row in trials} == {(True, "right"), (False, "wrong")}
    assert {row["family_origin"] for row in trials} == set(played.origins)
    assert {"family_origin", "descendant"} < {row["column"] for row in read(folder / "codebook.csv")}
    assert "people > top-left-crop" in {row["condition"] for row in read(folder / "model_vs_human.csv")}
    # Each picture is still a true rendering of its setting, but under another's name.
    for name, other in [("top-left", "top"), ("top-right", "top-left"), ("top", "top-right")]:
        change_row(folder / "minimal_images.csv", {"observer": f"people > {name}"}, observer=f"people > {other}")
    assert sum("descendant of images/" in line for line in verify(folder, classify=False).differences) >= 2
