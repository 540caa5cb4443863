from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import EntryPoint

import pytest

from laconic import api
from laconic.core.errors import LaconicError
from laconic.core.reductions import plugins, reduction_named, reduction_names, refusal, render
from tests.toy_reductions import Fog
from tests.toys import Hue, noise


@pytest.fixture
def install(monkeypatch):
    return lambda own, name="fog": monkeypatch.setenv(plugins.SETTING, f"{name}=tests.toy_reductions:{own}")


def test_a_plug_in_is_searched_and_rendered_like_ours(install):
    install("Fog")
    source = noise((40, 30))
    result = api.minimise(source, "red", api.load_classifier(Hue(), ["red", "green", "blue"]), "Fog")
    assert (result.confident.level, result.minimal.level) == (0.2, 0.02)
    assert result.confident.image == Fog().render(source, 0.2, 0) == api.reduce(source, "fog:0.2")
    assert api.reduce(source, result.as_dict()["confident"]["setting"]) == result.confident.image
    assert [setting.level for setting in api.ladder(source, "fog")] == [0, *Fog.levels]
    with pytest.raises(LaconicError, match=r"no level 0\.3"):
        api.reduce(source, ("fog", 0.3))


def test_an_entry_point_installs_one(monkeypatch):
    entry = EntryPoint("mist", "tests.toy_reductions:Fog", plugins.GROUP)
    monkeypatch.setattr("laconic.core.installed.declared", lambda group: {"mist": entry})
    assert reduction_names()[-1] == "mist"
    assert reduction_named("mist").unit == "visibility"


@pytest.mark.parametrize(
    ("own", "reason"),
    [
        ("Unseeded", "not deterministic"),
        ("Counting", "not deterministic"),
        ("NeverClear", "does not end on the original"),
        ("Falling", "must rise"),
        ("FromZero", "above 0"),
        ("Wordy", "numbers"),
        ("Unitless", "`unit`"),
        ("Arrays", "returned ndarray"),
        ("Shrinking", "the photo's size"),
        ("Raising", "raised ZeroDivisionError"),
        ("Missing", "cannot be loaded"),
    ],
)
def test_an_unsound_one_is_refused_with_the_reason(install, own, reason):
    install(own)
    with pytest.raises(LaconicError, match=f"“fog” .* is refused: .*{reason}"):
        reduction_named("fog")


@pytest.mark.parametrize("name", ["noise", "none", "overall", "Fog", "a-very-long-name", "a/b"])
def test_a_name_that_would_be_confused_is_refused(install, name):
    install("Fog", name)
    assert "name" in refusal(name)


def test_another_version_never_stands_in(install):
    install("Fog")
    source, setting = noise((8, 8)), reduction_named("fog").grade(0.5)
    install("Smog")
    with pytest.raises(LaconicError, match="has changed"):
        render(source, setting)


def test_threads_do_not_share_a_global_generator(install):
    install("Speckle")
    sources, setting = [noise((150, 150), seed) for seed in range(40)], reduction_named("fog").grade(50)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(render, sources, [setting] * 40)) == [render(source, setting) for source in sources]
