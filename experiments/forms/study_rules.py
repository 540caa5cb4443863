"""Which flags exclude a participant by themselves, and at what limits."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from django import forms

from experiments.domain.play.flags import DEFAULT_LIMITS, LIMITS_OF, flags_for, rules_in_words
from experiments.forms.merging import MergingForm
from experiments.forms.study_design import DesignForm
from experiments.models import Study


class Bounds(NamedTuple):
    label: str
    least: float
    most: float


BOUNDS = {
    "failed_catch_share": Bounds("More than this share failed", 0, 0.99),
    "chance_odds": Bounds("Odds for blind guessing, at least", 2, 1_000_000),
    "fewest_void_guesses": Bounds("On at least this many trials", 1, 1000),
    "void_share": Bounds("And this share of trials", 0, 1),
    "fewest_for_speed": Bounds("Judged from this many trials on", 2, 1000),
    "quickest_guess_ms": Bounds("Most guesses under (ms)", 0, 10_000),
    "quickest_trial_ms": Bounds("Or a mean trial under (ms)", 0, 60_000),
    "longest_absence_seconds": Bounds("Away in all for at least (seconds)", 1, 86_400),
    "peer_share": Bounds("Early: most people have at most this share right", 0, 0.5),
    "early_share": Bounds("On at least this share of trials", 0, 1),
    "fewest_early_guesses": Bounds("And this many trials", 1, 1000),
}


class Row(NamedTuple):
    tick: forms.BoundField
    limits: list[forms.BoundField]


class RulesForm(MergingForm, forms.Form):
    def __init__(self, data: Any, study: Study, design: DesignForm) -> None:
        super().__init__(data)
        self.design, self.offered = design, flags_for(study)
        for flag in self.offered:
            chosen = study.exclusion_rules.get(flag.value)
            [usual] = rules_in_words(Study(kind=study.kind, exclusion_rules={flag: {}}))
            self.fields[f"rule_{flag}"] = forms.BooleanField(
                label=flag.label, initial=chosen is not None, required=False, help_text=f"At the usual limits: {usual}."
            )
            for name in LIMITS_OF[flag]:
                self.fields[f"limit_{name}"] = _limit(name, (chosen or {}).get(name, getattr(DEFAULT_LIMITS, name)))
        for field in self.fields.values():
            field.disabled = not study.is_draft
        self.frozen_rules = [] if study.is_draft else rules_in_words(study)

    def rows(self) -> Iterator[Row]:
        for flag in self.offered:
            yield Row(self[f"rule_{flag}"], [self[f"limit_{name}"] for name in LIMITS_OF[flag]])

    def is_in_use(self) -> bool:
        return bool(self.errors) or any(row.tick.value() for row in self.rows())

    def clean_rule_failed_catch_trials(self) -> bool:
        is_ticked = self.cleaned_data["rule_failed_catch_trials"]
        if is_ticked and self.design.is_valid() and not self.design.cleaned_data["catch_trials"]:
            raise forms.ValidationError("The rule on failed catch trials needs at least one catch trial.")
        return is_ticked

    def apply_to(self, study: Study) -> None:
        """Every limit is stored, so that a later version's defaults cannot change a rule."""
        if study.is_draft:
            ticked = [flag for flag in self.offered if self.cleaned_data[f"rule_{flag}"]]
            study.exclusion_rules = {
                flag.value: {name: self._value(name) for name in LIMITS_OF[flag]} for flag in ticked
            }

    def _value(self, name: str) -> float:
        typed = self.cleaned_data[f"limit_{name}"]
        return getattr(DEFAULT_LIMITS, name) if typed is None else typed


def _limit(name: str, initial: float) -> forms.Field:
    label, least, most = BOUNDS[name]
    kind = forms.FloatField if name.endswith("_share") else forms.IntegerField
    field = kind(label=label, min_value=least, max_value=most, initial=initial, required=False)  # type: ignore[arg-type]
    field.widget.attrs["placeholder"] = getattr(DEFAULT_LIMITS, name)
    return field
