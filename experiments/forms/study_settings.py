"""The settings page's three forms, checked and saved as one."""

from copy import copy
from typing import Any

from experiments.domain.design import studies
from experiments.forms.study_classifiers import ClassifiersForm
from experiments.forms.study_design import DesignForm
from experiments.forms.study_questions import QuestionsForm
from experiments.models import Study
from laconic.core.errors import LaconicError


class Settings:
    def __init__(self, user: Any, data: Any, study: Study) -> None:
        self.study = copy(study)  # which takes the form's values as they are checked
        self.design = DesignForm(user, data, self.study)
        self.questions = QuestionsForm(data, study)
        self.classifiers = ClassifiersForm(user, data, study)
        self.forms = (self.design, self.questions, self.classifiers)

    def is_valid(self) -> bool:
        if any(not form.is_bound or form.errors for form in self.forms):
            return False
        self.study.questions = self.questions.questions
        studies.follow_classes(self.study)
        return True

    def save(self) -> bool:
        """The caller holds the study's lock. If this returns False nothing was saved, and the forms say why."""
        if not self.is_valid():
            return False
        changed = self.design.changed_data + self.questions.changed_data
        try:
            studies.save_settings(self.study, self.classifiers.observers(), changed)
        except LaconicError as error:
            self.classifiers.add_error(None, str(error))
            return False
        return True
