"""The settings page's forms, checked and saved as one."""

from copy import copy
from typing import Any

from experiments.domain.design import studies
from experiments.domain.design.classifier_checks import chat_notices
from experiments.domain.design.default_texts import follow_language
from experiments.forms.study_classifiers import ClassifiersForm
from experiments.forms.study_conditions import ConditionsForm
from experiments.forms.study_design import DesignForm
from experiments.forms.study_levels import LevelsForm
from experiments.forms.study_presentation import PresentationForm
from experiments.forms.study_prompts import PromptsForm
from experiments.forms.study_questions import QuestionsForm
from experiments.forms.study_rules import RulesForm
from experiments.models import Study
from laconic.core.errors import LaconicError


class Settings:
    def __init__(self, user: Any, data: Any, study: Study) -> None:
        self.study = copy(study)  # which takes the form's values as they are checked
        self.earlier_language = study.language
        studies.follow_classes(self.study)
        self.design = DesignForm(user, data, self.study)
        self.questions = QuestionsForm(data, study)
        self.classifiers = ClassifiersForm(user, data, self.study)
        self.prompts = PromptsForm(data, study)
        self.levels = LevelsForm(data, study, self.design.offered_reductions) if study.traits.has_fixed_levels else None
        self.conditions = ConditionsForm(data, study, self.questions)
        self.rules = RulesForm(data, study, self.design)
        self.presentation = PresentationForm(data, study)
        self.forms = [self.design, self.questions, self.conditions, self.rules, self.classifiers, self.prompts]
        self.forms += [self.presentation, self.levels] if self.levels else [self.presentation]

    def is_valid(self) -> bool:
        if any(not form.is_bound or form.errors for form in self.forms):
            return False
        self.study.questions = self.questions.questions
        self.presentation.apply_to(self.study)
        self.conditions.apply_to(self.study)
        self.rules.apply_to(self.study)
        if self.levels:
            self.levels.apply_to(self.study)
        for name, value in self.prompts.cleaned_data.items():
            setattr(self.study, name, value)
        follow_language(self.study, self.earlier_language)
        studies.follow_classes(self.study)
        return True

    def save(self) -> bool:
        """The caller holds the study's lock. If this returns False nothing was saved, and the forms say why."""
        if not self.is_valid():
            return False
        observers = self.classifiers.observers()
        # A draft shows this notice beside its Open button. In an opened study, a chat model starts at once.
        if not (self.study.is_draft or self.classifiers.cleaned_data["send_photos"]):
            for notice in chat_notices(self.study, observers, self.study.cells.main().count()):
                self.classifiers.add_error("send_photos", notice)
            if self.classifiers.errors:
                return False
        changed = self.design.changed_data + self.questions.changed_data + self.conditions.changed_data
        changed += self.presentation.changed_data
        changed += self.levels.changed_data if self.levels else []
        try:
            studies.save_settings(self.study, observers, changed)
        except LaconicError as error:
            self.classifiers.add_error(None, str(error))
            return False
        return True
