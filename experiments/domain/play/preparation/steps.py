from experiments.domain.play.preparation import answers, measuring
from experiments.models import Session, Study

# Each is also the name of its page.
EARLY_QUESTIONS, MEASURING = "early_questions", "measuring"


def step_due(study: Study, session: Session) -> str:
    """What the person must do before their first trial, if anything. It takes no query where the study asks nothing."""
    if answers.are_due(study, session, is_early=True):
        return EARLY_QUESTIONS
    return MEASURING if study.real_size and not measuring.in_force(session) else ""
