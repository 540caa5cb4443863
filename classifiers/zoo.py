"""ImageNet models of timm and torchvision, with their published weights or those in a local file."""

import hashlib
import logging
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import safetensors.torch
import timm
import torch
import torchvision

from laconic.core.errors import LaconicError

IMAGENET_CLASSES = 1000

# It asks for a token at every start, which public weights do not need. Its failures reach us as exceptions.
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)


@dataclass
class Model:
    module: torch.nn.Module
    size: tuple[int, int]  # of the input: width, height
    mean: tuple[float, ...]
    std: tuple[float, ...]
    source: str

    @cached_property
    def weights_hash(self) -> str:
        """Of the tensors, so the same whatever file they came in."""
        digest = hashlib.sha256()
        for name, tensor in sorted(self.module.state_dict().items()):
            digest.update(name.encode())
            digest.update(tensor.contiguous().numpy().data)
        return digest.hexdigest()


def build(name: str) -> Model:
    """`[torchvision:]ARCHITECTURE[.WEIGHTS][@FILE]` as a float32 module in evaluation mode."""
    architecture, _, file = name.partition("@")
    weights = _read_weights(Path(file).expanduser()) if file else None
    builder = _torchvision if architecture.startswith("torchvision:") else _timm
    try:
        model = builder(architecture.removeprefix("torchvision:"), pretrained=not file)
    except LaconicError:
        raise
    except Exception as error:  # each library, and each HTTP client beneath it, has errors of its own
        raise LaconicError(f"the weights of {architecture} could not be downloaded or loaded: {error}") from error
    if weights is not None:
        _fill(model.module, weights, name)
        model.source += f", weights from {Path(file).name}"
    model.module.eval().requires_grad_(False)
    return model


def _timm(name: str, pretrained: bool) -> Model:
    architecture, _, tag = name.partition(".")
    if not timm.is_model(architecture) or (tag and name not in timm.list_pretrained(f"{architecture}.*")):
        raise LaconicError(f"timm has no model called “{name}”; timm.list_pretrained() lists those that it has")
    config = timm.get_pretrained_cfg(name) or timm.models.PretrainedCfg()
    if pretrained and not config.has_weights:
        raise LaconicError(f"timm has no published weights for {name}")
    if pretrained and config.num_classes != IMAGENET_CLASSES:
        raise LaconicError(f"{name} has {config.num_classes:,} outputs, not ImageNet's 1,000")
    module = timm.create_model(name, pretrained=pretrained, num_classes=IMAGENET_CLASSES)
    _, height, width = config.input_size
    hub = f", https://huggingface.co/{config.hf_hub_id}" if pretrained and config.hf_hub_id else ""
    return Model(module, (width, height), config.mean, config.std, f"timm {timm.__version__} {name}{hub}")


def _torchvision(name: str, pretrained: bool) -> Model:
    architecture, _, tag = name.partition(".")
    if architecture not in torchvision.models.list_models(torchvision.models):
        raise LaconicError(f"torchvision has no ImageNet classifier called “{architecture}”")
    published = torchvision.models.get_model_weights(architecture).__members__
    if (weights := published.get(tag.upper() or "DEFAULT")) is None:
        raise LaconicError(f"torchvision's weights for {architecture} are {', '.join(published)}, not “{tag}”")
    inputs = weights.transforms()
    side = inputs.crop_size[0]
    if pretrained:
        module = torchvision.models.get_model(architecture, weights=weights, progress=False)
    else:
        # What torchvision itself sets when it loads the published weights.
        options = {"transform_input": True, "init_weights": False} if architecture in _INCEPTIONS else {}
        sized = {"image_size": side} if architecture.startswith("vit_") else {}
        module = torchvision.models.get_model(architecture, **options, **sized)
    source = f"torchvision {torchvision.__version__} {architecture}" + (f", {weights.url}" if pretrained else "")
    return Model(module, (side, side), tuple(inputs.mean), tuple(inputs.std), source)


_INCEPTIONS = ("googlenet", "inception_v3")


def _read_weights(file: Path) -> dict[str, torch.Tensor]:
    """From safetensors, or from a checkpoint of torch's that holds nothing but tensors and plain values."""
    if not file.is_file():
        raise LaconicError(f"there is no weights file {file}")
    try:
        if file.suffix.lower() == ".safetensors":
            weights: Any = safetensors.torch.load_file(file)
        else:
            weights = torch.load(file, map_location="cpu", weights_only=True)
        for key in ("state_dict", "model_state_dict", "model"):  # where training scripts put them
            weights = weights.get(key, weights)
        # Parallel training and torch.compile each add a prefix.
        return {re.sub(r"^(module\.|_orig_mod\.)+", "", key): tensor.detach() for key, tensor in weights.items()}
    except Exception as error:  # a damaged file raises errors of nearly every kind
        raise LaconicError(
            f"{file} is damaged, or holds more than tensors. Pickled objects can run code and are never loaded: "
            "save the weights with safetensors.torch.save_model(model, FILE) or torch.save(model.state_dict(), FILE)."
        ) from error


def _fill(module: torch.nn.Module, weights: dict[str, torch.Tensor], name: str) -> None:
    expected = module.state_dict()
    for key, tensor in weights.items():
        if tensor.ndim and key in expected and expected[key].shape[:1] == (IMAGENET_CLASSES,) != tensor.shape[:1]:
            raise LaconicError(f"{name} has {len(tensor):,} outputs, not ImageNet's 1,000")
    try:
        missing, extra = module.load_state_dict(weights, strict=False)
    except RuntimeError as error:
        raise LaconicError(f"{name}: the file does not fit the architecture: {str(error)[:300]}") from error
    # GoogLeNet's and Inception's auxiliary heads serve training only, so a file may have them or not.
    if odd := [key for key in (*missing, *extra) if not key.lower().startswith("aux")]:
        raise LaconicError(f"{name}: the file does not fit the architecture: {len(odd)} tensors differ, as {odd[0]}")
