"""What pages and figures call a classifier. Importing this does not import torch."""

import re
from collections import Counter
from collections.abc import Iterable

_BASELINES = {
    "mean-image": "Mean image",
    "template-matching": "Template matching",
    "nearest-neighbour": "Nearest neighbour",
    "k-nearest-neighbours": "k nearest neighbours",
    "hog-svm": "HOG + SVM",
    "hog-rbf-svm": "HOG + RBF SVM",
    "small-network": "Small network",
}
# The first pattern that matches a model's name gives its readable one. Groups fill the braces, in capitals.
_SIZE = "[_-](?:(t)iny|(s)mall|(b)ase|(l)arge|(h)uge|(t|s|b|l|h))(?:[_-].*)?"
_FAMILIES = (
    (r"(?:.*[_-])?siglip2(?:[_-].*)?", "SigLIP 2"),
    (r"(?:.*[_-])?siglip(?:[_-].*)?", "SigLIP"),
    (r"(?:.*[_-])?clip(?:[_-].*)?", "CLIP"),
    (r"(?:.*[_-])?dinov(\d)(?:[_-].*)?", "DINOv{}"),
    (r"resnet-?(\d+)", "ResNet-{}"),
    (r"resnext(\d+)_\w+", "ResNeXt-{}"),
    (r"densenet(\d+)", "DenseNet-{}"),
    (r"vgg(\d+)", "VGG-{}"),
    (r"mobilenet_?v(\d)(?:_.*)?", "MobileNetV{}"),
    (r"(?:tf_)?efficientnet[_-](b\d)", "EfficientNet-{}"),
    (r"inception_v(\d)", "Inception-v{}"),
    (r"googlenet", "GoogLeNet"),
    (r"alexnet", "AlexNet"),
    (f"convnext{_SIZE}", "ConvNeXt-{}"),
    (f"vit{_SIZE}", "ViT-{}"),
    (f"deit{_SIZE}", "DeiT-{}"),
    (f"swin{_SIZE}", "Swin-{}"),
)


def readable_name(name: str) -> str:
    """ResNet-50 for `resnet50.a1_in1k`. A model of no known family keeps its own name, less its owner and weights."""
    if name in _BASELINES:
        return _BASELINES[name]
    if name.startswith("probe:"):
        return f"{readable_name(name.removeprefix('probe:'))} probe"
    if name.startswith("chat:"):
        return name.removeprefix("chat:").rpartition("/")[2]
    model, _, file = name.partition("@")
    if name.startswith("hf:"):
        model, file = model.removeprefix("hf:").rstrip("/").rpartition("/")[2], ""
    else:
        model = model.removeprefix("torchvision:").partition(".")[0]
    for pattern, template in _FAMILIES:
        if match := re.fullmatch(pattern, model, re.IGNORECASE):
            model = template.format(*(group.upper() for group in match.groups() if group))
            break
    return f"{model} ({file.rpartition('/')[2]})" if file else model


def readable_names(names: Iterable[str]) -> dict[str, str]:
    """For classifiers that are shown together. Those that would share a readable name keep their full ones."""
    readable = {name: readable_name(name) for name in names}
    uses = Counter(readable.values())
    return {name: short if uses[short] == 1 else name for name, short in readable.items()}
