import pytest

from experiments.domain.design.designs import design_of
from experiments.forms.study_file import DesignError, draft_from
from experiments.forms.study_questions import MOST_QUESTIONS, QuestionsForm
from experiments.models import Study
from tests.factories import make_study

HAND = {"question0": "Which hand?", "options0": "Left\nRight"}


def test_a_question_that_screens_is_early_and_required():
    form = QuestionsForm(HAND | {"screens_out0": " left "}, Study())
    assert form.is_valid()
    screening = {"screens_out": ["Left"], "is_early": True, "is_required": True}
    assert form.questions == [{"text": "Which hand?", "options": ["Left", "Right"], **screening}]


@pytest.mark.parametrize(("typed", "error"), [("Both", "“Both” is not one of"), ("Left\nRight", "screen everybody")])
def test_screening_that_cannot_work_is_refused(typed, error):
    assert error in QuestionsForm(HAND | {"screens_out0": typed}, Study()).errors["screens_out0"][0]


@pytest.mark.django_db
def test_a_file_may_hold_a_hundred_questions_and_spell_out_their_defaults():
    design = design_of(make_study(opened=False))
    questions = [{"text": f"Item {n}", "is_early": False, "screens_out": []} for n in range(MOST_QUESTIONS)]
    assert len(draft_from(design | {"questions": questions}, None).questions) == MOST_QUESTIONS
    with pytest.raises(DesignError, match="too many"):
        draft_from(design | {"questions": [*questions, {"text": "One too many"}]}, None)
