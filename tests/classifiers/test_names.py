import pytest

from classifiers.baselines import BASELINES
from classifiers.catalogue import DEFAULT_NETWORKS
from classifiers.names import readable_name, readable_names


def test_the_default_networks_and_the_baselines_have_readable_names():
    assert list(readable_names(DEFAULT_NETWORKS).values()) == ["MobileNetV3", "ResNet-50", "ConvNeXt-T", "ViT-S"]
    assert all(readable_name(name) != name for name in BASELINES)


@pytest.mark.parametrize(
    ("name", "readable"),
    [
        ("hf:google/siglip-base-patch16-224", "SigLIP"),
        ("hf:openai/clip-vit-base-patch32@3d74acf", "CLIP"),
        ("hf:microsoft/resnet-50", "ResNet-50"),
        ("probe:hf:facebook/dinov2-small", "DINOv2 probe"),
        ("probe:vit_small_patch14_dinov2.lvd142m", "DINOv2 probe"),
        ("chat:HuggingFaceTB/SmolVLM-256M-Instruct", "SmolVLM-256M-Instruct"),
        ("chat:qwen2.5vl:7b", "qwen2.5vl:7b"),
        ("torchvision:vit_b_16.IMAGENET1K_V1", "ViT-B"),
        ("resnet50@/data/mine.safetensors", "ResNet-50 (mine.safetensors)"),
        ("resnet50d.ra2_in1k", "resnet50d"),
        ("mean-colour", "mean-colour"),
    ],
)
def test_readable_names(name, readable):
    assert readable_name(name) == readable


def test_models_that_would_share_a_name_keep_their_own():
    names = ["resnet50.a1_in1k", "resnet50.tv_in1k", "resnet18.a1_in1k"]
    assert list(readable_names(names).values()) == [*names[:2], "ResNet-18"]
