import hashlib
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image

from laconic.core.errors import LaconicError
from laconic.core.reductions import BUILT_IN, Grade, Graded, parse_setting, render
from laconic.core.reductions.graded import random_bytes
from laconic.core.search.procedure import Task, search

SOURCE = Image.frombytes("RGB", (75, 50), random_bytes(1, 75 * 50 * 3).tobytes())
# Studies hold these levels and render their frames again. To change either, add a reduction under a new name.
GOLDEN = {
    "blur": "7a2f5eb1ff3b1e49",
    "contrast": "271741e4eeb16085",
    "noise": "0b5572d27c0a0581",
    "patches": "9c2f9f22eb7a406a",
}


def pixels(setting, source=SOURCE):
    return np.asarray(render(source, parse_setting(setting))).astype(int)


@pytest.mark.parametrize("name", [name for name, each in BUILT_IN.items() if isinstance(each, Graded)])
def test_its_levels_and_pixels_never_change(name):
    frames = [repr(rung.level).encode() + render(SOURCE, rung).tobytes() for rung in BUILT_IN[name].rungs((75, 50), 99)]
    assert hashlib.sha256(b"".join(frames)).hexdigest()[:16] == GOLDEN.get(name)
    assert render(SOURCE, Grade(name, 0)).getcolors() == [(75 * 50, (128, 128, 128))]


@pytest.mark.parametrize("cycles", [8, 20])
def test_blur_halves_a_grating_at_its_cut_off(cycles):
    wave = 128 + 100 * np.cos(2 * np.pi * cycles * np.arange(400) / 400)
    grating = Image.fromarray(np.tile(wave.round().astype(np.uint8), (30, 1))).convert("RGB")
    assert np.ptp(pixels(f"blur:{cycles}", grating)[:, 100:300]) == pytest.approx(100, abs=1)


def test_blur_does_not_darken_the_edges():
    assert (pixels("blur:1", Image.new("RGB", (40, 9), "white")) == 255).all()


def test_contrast_scales_about_mid_grey():
    assert np.abs(pixels("contrast:10") - (128 + (np.asarray(SOURCE) - 128.0) / 10)).max() <= 0.5 + 1e-9


def test_noise_is_one_draw_for_a_photo_and_another_for_the_next():
    def drawn(share, source):
        return (pixels(f"noise:{share}", source) - share * np.asarray(source)) / (1 - share)

    assert np.abs(drawn(0.1, SOURCE) - drawn(0.5, SOURCE)).max() < 2
    assert drawn(0.1, SOURCE).std() == pytest.approx(256 / 12**0.5, rel=0.02)
    other = SOURCE.transpose(Image.Transpose.ROTATE_180)
    assert abs(np.corrcoef(drawn(0.1, SOURCE).flat, drawn(0.1, other).flat)[0, 1]) < 0.05


def test_patches_uncover_their_share_and_never_cover_again():
    white, levels = Image.new("RGB", (160, 120), "white"), BUILT_IN["patches"].levels
    masks = [pixels(f"patches:{level}", white)[..., 0] == 255 for level in levels]
    assert [mask.mean() for mask in masks] == pytest.approx(levels, abs=0.5 / 192)
    assert all((after >= before).all() for before, after in pairwise(masks))


@pytest.mark.parametrize(
    ("setting", "message"),
    [("noise:2", "from 0 to 1"), ("noise:-1", "from 0 to 1"), ("crop:3", "six whole"), ("smudge:1", "no reduction")],
)
def test_a_level_that_does_not_exist_is_refused(setting, message):
    with pytest.raises(LaconicError, match=message):
        pixels(setting)


class ByContrast:
    """Its score for the first of three classes is looked up by the range of the image's values."""

    def __init__(self, score):
        self.score = score

    def probabilities(self, images):
        scores = [self.score(np.ptp(np.asarray(image))) for image in images]
        return np.array([[score, (1 - score) / 2, (1 - score) / 2] for score in scores])


def test_a_search_stops_at_the_first_level_that_fails_though_a_lower_one_would_pass():
    classifier = ByContrast(lambda spread: 0.9 if spread > 50 or spread < 10 else 0.4 if spread > 22 else 0.1)
    outcome = search(classifier, Task(SOURCE, 0, "contrast"))
    assert (outcome.confident.setting.level, outcome.minimal.setting.level) == (23, 10)
    assert [setting.level for setting in outcome.path] == [100, 50, 33, 23, 17, 13, 10]


def test_a_search_never_ends_on_an_image_that_is_still_the_void():
    dull = render(SOURCE, Grade("contrast", 10))
    outcome = search(ByContrast(lambda spread: 0.9), Task(dull, 0, "contrast"))
    assert outcome.minimal.setting == Grade("contrast", 4)
    assert len(render(dull, Grade("contrast", 3.2)).getcolors()) == 1
