import pytest

from experiments.domain.design import studies
from experiments.domain.design.drafts import create_draft
from experiments.domain.design.readiness import assess
from experiments.domain.play.flags import flags_by_session
from experiments.domain.results.minimal_images import minimal_images
from experiments.models import Study
from laconic.core.errors import LaconicError
from tests.factories import make_study, make_user, play, run_jobs

pytestmark = pytest.mark.django_db


def cross_test(source, **fields):
    study = create_draft(Study(name="Cross", kind="cross_test", source=source, owner=source.owner))
    Study.objects.filter(pk=study.pk).update(
        **{"practice_trials": 0, "catch_trials": 0, "trials_per_person": 2} | fields
    )
    study.refresh_from_db()
    return study


def test_a_member_who_is_removed_can_no_longer_draw_on_the_source(client):
    source = make_study(per_class=2, reductions=["colour"], owner=make_user())
    play(source, steps=1)
    source.members.add(member := make_user())
    draft, opened = cross_test(source, owner=member), cross_test(source, owner=member)
    studies.ready_for_preview(draft)
    studies.open_study(opened)
    client.force_login(source.owner)
    client.post(f"/studies/{source.slug}/members/", {"username": member.username, "remove": "on"})
    source.observers.create(name="newcomer")
    assert not draft.cells.exists() and opened.cells.exists()
    client.force_login(member)
    for study in (draft, studies.copy_study(opened, member)):
        for deed in (studies.ready_for_preview, studies.open_study):
            with pytest.raises(LaconicError, match="is not a member of"):
                deed(study)
        assert "is not a member of" in client.get(f"/studies/{study.slug}/").text
        assert client.get(f"/studies/{study.slug}/design.toml").text.count("\nphotos = 0\n") == 1
        assert "newcomer" not in client.get(f"/studies/{study.slug}/settings/").text


def test_it_recruits_and_excludes_as_its_source_did():
    rules = {"long_absence": {"longest_absence_seconds": 30}, "void_guesses": {"void_share": 0.5}}
    recruiting = {"platform": "prolific", "requires_signed_links": True, "link_groups": ["novice", "expert"]}
    study = cross_test(make_study(per_class=2, exclusion_rules=rules, **recruiting))
    assert {name: getattr(study, name) for name in recruiting} == recruiting
    assert study.exclusion_rules == {"long_absence": {"longest_absence_seconds": 30}}  # it has no void


def test_a_closed_source_is_under_way_only_while_its_machines_are():
    source = make_study(per_class=2, reductions=["colour"], owner=make_user())
    play(source, steps=1)
    Study.objects.update(status=Study.Status.CLOSED)
    source.refresh_from_db()
    study = cross_test(source)
    for kind, is_under_way in [("search", True), ("results", False)]:
        source.jobs.all().delete()
        source.jobs.create(kind=kind)
        assert any("under way" in note for note in assess(study).notes) == is_under_way


def test_it_shows_exactly_the_minimal_images_of_its_source_and_the_originals(client):
    source = make_study(per_class=2, reductions=["colour", "resolution"], baselines=["mean-image"], owner=make_user())
    run_jobs()
    play(source)
    study = cross_test(source)
    assert study.origins == ["people", "original", "mean-image"]
    study.origins.append("mean-image (confident)")
    study.save()
    studies.open_study(study)
    run_jobs()
    origins = {"human": "people", "minimal": "mean-image", "confident": "mean-image (confident)"}
    expected = [
        (image.cell.photo_id, image.cell.reduction, origins[image.kind], [[list(image.setting), image.bytes]])
        for image in minimal_images(source)
    ]
    assert {row[2] for row in expected} == set(origins.values())
    expected += [(c.photo_id, "none", "original", c.frames[-1:]) for c in source.cells.filter(reduction="colour")]
    assert sorted(study.cells.values_list("photo", "reduction", "origin", "frames")) == sorted(expected)
    client.force_login(source.owner)
    assert "Original" in client.get(f"/studies/{study.slug}/").text
    assert "Images to show" in client.get(f"/studies/{study.slug}/settings/").text


def test_photos_without_an_image_serve_for_practice_and_catch_trials():
    source = make_study()
    met = set(play(source).trials.values_list("photo", flat=True))
    study = cross_test(source, origins=["people"], practice_trials=1, catch_trials=1, trials_per_person=4)
    studies.open_study(study)
    assert set(study.cells.filter(role="main").values_list("photo", flat=True)) == met
    run = play(study)
    assert run.status == "completed" and run.trials.count() == 6
    assert not any("void" in flag for flag in flags_by_session(study.sessions.all())[run.pk])


def test_it_says_when_there_is_nothing_to_show_yet():
    source = make_study()
    assert "no images yet from “people”" in " ".join(assess(cross_test(source)).notes)
    with pytest.raises(LaconicError, match="none of the chosen images"):
        studies.open_study(cross_test(source, origins=["people"]))


def test_what_bots_found_is_never_put_before_people():
    study = cross_test(make_study(is_simulated=True))
    assert study.is_simulated and studies.copy_study(study, None).is_simulated
    study.is_simulated = False
    assert "played by bots" in assess(study).problems[0]


def test_byte_counts_of_two_encoders_are_not_mixed():
    source = make_study()
    source.encoder = "an older encoder"
    source.save()
    assert "cannot be mixed" in assess(cross_test(source)).problems[0]
