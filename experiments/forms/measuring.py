from typing import Any

from django import forms

from experiments.models import Measurement, Study
from laconic.core.real_size import PASSES

LONGEST_PX = 100_000


class MeasuringForm(forms.Form):
    """What the measuring page's script sends. Whether it is plausible is judged once it is stored."""

    tries_before = forms.IntegerField(min_value=0, max_value=10_000)
    card_px = forms.FloatField(min_value=1, max_value=LONGEST_PX)
    pixel_ratio = forms.FloatField(min_value=0.01, max_value=100)
    screen_long_px = forms.IntegerField(min_value=0, max_value=LONGEST_PX)
    screen_short_px = forms.IntegerField(min_value=0, max_value=LONGEST_PX)

    def __init__(self, study: Study, data: Any) -> None:
        super().__init__(data)
        self.passes = [f"pass{n}" for n in range(PASSES if study.measures_distance else 0)]
        self.fields |= {name: forms.FloatField(min_value=0, max_value=LONGEST_PX) for name in self.passes}

    def measurement(self) -> Measurement:
        sent = {name: self.cleaned_data[name] for name in self.base_fields if name != "tries_before"}
        return Measurement(**sent, blind_spot_px=[self.cleaned_data[name] for name in self.passes])
