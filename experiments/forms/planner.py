"""What a researcher tells the planner, and the design that they take from it."""

from typing import Any

from django import forms

from experiments.domain.design import budget, planning
from experiments.forms.study_design import DesignForm
from experiments.models import Study

NO_PILOT = "classifiers"


def _amount(label: str, least: float, most: float, initial: float | None, help_text: str = "") -> forms.FloatField:
    limits: dict[str, Any] = {"min_value": least, "max_value": most}
    return forms.FloatField(label=label, initial=initial, help_text=help_text, required=False, **limits)


class PlannerForm(forms.Form):
    """It only shows things, so it is sent in the address, and whatever is missing or wrong takes its usual value."""

    width = _amount("Width you want, at most", 1.01, 100, None, "Upper end ÷ lower end. Blank: as the draft is now.")
    comparison = forms.ChoiceField(label="Of which interval", initial=budget.WIDEST, required=False)
    pilot = forms.ChoiceField(label="Plan from", required=False)
    pay = _amount("Pay an hour", 0, 1_000_000, 12, "In your currency.")
    fee = _amount("Fee, %", 0, 200, 0, "The platform’s.")
    seconds_a_trial = _amount("Seconds a trial", 0.5, 3600, None)
    minutes_besides = _amount("Other minutes", 0, 120, 3, "For consent and instructions.")
    most_minutes = _amount("Longest session, minutes", 1, 600, 20)
    least_judgements = forms.IntegerField(
        label="Fewest judgements",
        initial=1,
        min_value=1,
        max_value=50,
        required=False,
        help_text="One serves the factor. A photo’s own minimal image needs three right guesses.",
    )

    def __init__(self, data: Any, draft: Study, pilots: list[Study]) -> None:
        usual = planning.usual_pilot(draft, pilots)
        self.pilots = {study.slug + "/": study for study in pilots}  # no slug has a slash, so none is NO_PILOT
        self.usual = {name: field.initial for name, field in self.base_fields.items()}
        self.usual["pilot"] = f"{usual.slug}/" if usual else NO_PILOT
        super().__init__({name: data.get(name) or value for name, value in self.usual.items()})
        pilot: Any = self.fields["pilot"]
        pilot.choices = [(NO_PILOT, "Classifiers (simulated)")] + [
            (key, f"{'Bots (simulated)' if study.is_simulated else 'Pilot'}: {study}")
            for key, study in self.pilots.items()
        ]
        self.offer([])

    @property
    def pilot_study(self) -> Study | None:
        key = self.data["pilot"]
        return None if key == NO_PILOT else self.pilots.get(key) or self.pilots.get(self.usual["pilot"])

    def offer(self, comparisons: list[dict[str, Any]]) -> None:
        """Call before reading any value."""
        self.places = {f"{each['reduction']} {each['classifier']}": place for place, each in enumerate(comparisons)}
        field: Any = self.fields["comparison"]
        field.choices = [(budget.WIDEST, "The widest"), (budget.MIDDLE, "The middle one")]
        field.choices += zip(self.places, (each["title"] for each in comparisons), strict=True)

    def value(self, name: str) -> Any:
        self.is_valid()
        value = self.cleaned_data.get(name)
        return self.usual[name] if value in (None, "") else value

    @property
    def chosen_comparison(self) -> str:
        return str(self.places.get(self.value("comparison"), self.value("comparison")))


class SizeForm(forms.Form):
    """With the settings page's own fields, and so its limits."""

    photos_per_class = DesignForm.base_fields["photos_per_class"]
    judgements_wanted = DesignForm.base_fields["judgements_wanted"]
    trials_per_person = DesignForm.base_fields["trials_per_person"]
