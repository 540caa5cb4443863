import pytest

from experiments.domain.design.readiness import assess
from experiments.domain.design.studies import copy_study, open_study
from experiments.models import Study
from tests.experiments.design.test_study_settings import save
from tests.factories import make_collection, make_study, make_user

pytestmark = pytest.mark.django_db


@pytest.fixture
def draft(client):
    client.force_login(make_user())
    client.post("/studies/new/", {"name": "Curves", "kind": "fixed", "collection": make_collection().pk})
    return Study.objects.get()


def test_a_new_draft_has_eight_levels_of_each_reduction_and_opens_as_it_is(client, draft):
    before = draft.fixed_levels
    assert save(client, draft).status_code == 302
    assert draft.fixed_levels == before
    assert before["resolution"] == [1, 4, 6, 9, 12, 15, 17, 20]
    open_study(draft)
    assert draft.cells.main().count() == 4 * 32


def test_levels_and_exposure_are_picked_then_frozen_and_copied(client, draft):
    save(client, draft, reductions=["blur"], levels_blur=["9", "2", "20"], exposure_ms=200)
    open_study(draft)
    save(client, draft, levels_blur=["1", "2", "3"], exposure_ms=50)
    for study in (draft, copy_study(draft, draft.owner)):
        assert (study.fixed_levels, study.exposure_ms) == ({"blur": [2, 9, 20]}, 200)
    assert set(draft.cells.main().values_list("origin", flat=True)) == {"level-02", "level-09", "level-20"}


@pytest.mark.parametrize("ticked", [[], ["1", "5"]])
def test_too_few_levels_stop_it_opening(client, draft, ticked):
    save(client, draft, levels_crop=ticked)
    assert assess(draft).problems == ["Tick at least 3 levels of crop: a curve cannot be fitted to fewer."]


def test_other_kinds_of_study_show_none_of_this(client, draft):
    ladder = make_study(opened=False, owner=draft.owner)
    assert "Exposure time" in client.get(f"/studies/{draft.slug}/settings/").text
    assert "Exposure time" not in client.get(f"/studies/{ladder.slug}/settings/").text
