import pytest

from experiments.domain.design import studies
from experiments.domain.publishing.publicity import public_cells
from tests.galleries import finished_study


@pytest.mark.django_db
def test_only_a_copy_that_people_can_play_holds_photos_back():
    study = finished_study()
    studies.open_study(studies.copy_study(study, study.owner, simulated=True))
    assert public_cells(study).count() == 3
    studies.open_study(studies.copy_study(study, study.owner))
    assert not public_cells(study).exists()
