"""Against Hugging Face itself, like the tests of real networks. Only a configuration is downloaded."""

import huggingface_hub
import pytest

from classifiers import catalogue, hub
from classifiers.mapping import default_mapping
from laconic.core.errors import LaconicError


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))


@pytest.mark.parametrize("name", ["hf:microsoft/resnet-50", "resnet50.a1_in1k", "torchvision:resnet50", "gcvit_tiny"])
def test_nothing_is_downloaded_past_the_limit(tmp_path, monkeypatch, name):
    monkeypatch.setenv(hub.LIMIT_SETTING, "0.05")
    with pytest.raises(LaconicError, match=r"download of 0\.1+ GB, and the limit is 0\.05 GB"):
        catalogue.load(name, default_mapping())
    assert sum(file.stat().st_size for file in tmp_path.rglob("*")) < 1e6


def test_a_download_is_named_by_its_commit_and_serves_without_a_connection(monkeypatch):
    folder = hub.download("microsoft/resnet-50", "", ["config.json"])
    assert (len(folder.name), [file.name for file in folder.iterdir()]) == (40, ["config.json"])
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    for revision in ("", folder.name):
        assert hub.download("microsoft/resnet-50", revision, ["config.json"]) == folder
    with pytest.raises(LaconicError, match="could not be downloaded"):
        hub.download("facebook/dinov2-small", "", ["config.json"])
