"""ImageNet models of timm and torchvision, with their published weights or those in a local file."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import timm
import torch
import torchvision

from classifiers import hub
from classifiers.mapping import IMAGENET_CLASSES
from classifiers.weight_files import fill, read_weights
from laconic.core.errors import LaconicError


@dataclass
class Model:
    module: torch.nn.Module
    size: tuple[int, int]  # of the input: width, height
    mean: tuple[float, ...]
    std: tuple[float, ...]
    source: str
    revision: str = ""  # the commit that its weights came from

    @cached_property
    def weights_hash(self) -> str:
        return hash_of_tensors(self.module.state_dict())


def hash_of_tensors(tensors: Mapping[str, torch.Tensor]) -> str:
    """The same whatever file they came in."""
    digest = hashlib.sha256()
    for name, tensor in sorted(tensors.items()):
        digest.update(name.encode())
        digest.update(tensor.reshape(-1).contiguous().view(torch.uint8).numpy().data)
    return digest.hexdigest()


def build(name: str, headless: bool = False) -> Model:
    """`[torchvision:]ARCHITECTURE[.WEIGHTS][@FILE]` as a float32 module in evaluation mode.

    A headless model, which must be timm's, gives embeddings in place of ImageNet's logits.
    """
    architecture, _, file = name.partition("@")
    weights = read_weights(Path(file).expanduser()) if file else None
    try:
        if architecture.startswith("torchvision:"):
            model = _torchvision(architecture.removeprefix("torchvision:"), pretrained=not file)
        else:
            model = _timm(architecture, pretrained=not file, outputs=0 if headless else IMAGENET_CLASSES)
    except LaconicError:
        raise
    except Exception as error:  # each library, and each HTTP client beneath it, has errors of its own
        raise LaconicError(f"the weights of {architecture} could not be downloaded or loaded: {error}") from error
    if weights is not None:
        fill(model.module, weights, name, headless)
        model.source += f", weights from {Path(file).name}"
    model.module.eval().requires_grad_(False)
    return model


def _timm(name: str, pretrained: bool, outputs: int) -> Model:
    # A deprecated name has no configuration of its own, and would get the default input size and mean.
    name = timm.models.get_deprecated_models().get(name) or name
    architecture, _, tag = name.partition(".")
    if not timm.is_model(architecture) or (tag and name not in timm.list_pretrained(f"{architecture}.*")):
        raise LaconicError(f"timm has no model called “{name}”; timm.list_pretrained() lists those that it has")
    config = timm.get_pretrained_cfg(name) or timm.models.PretrainedCfg()
    if pretrained and not config.has_weights:
        raise LaconicError(f"timm has no published weights for {name}")
    if pretrained and outputs and config.num_classes != outputs:
        raise LaconicError(f"{name} has {config.num_classes:,} outputs, not ImageNet's 1,000")
    repository = config.hf_hub_id if pretrained else None
    if repository:
        hub.check_one_of(repository, ["model.safetensors", "pytorch_model.bin"])
    elif pretrained:  # a few are published elsewhere
        with torch.device("meta"):
            hub.check_size(name, sum(each.nbytes for each in timm.create_model(name).parameters()))
    module = timm.create_model(name, pretrained=pretrained, num_classes=outputs)
    _, height, width = config.input_size
    model = Model(module, (width, height), config.mean, config.std, f"timm {timm.__version__} {name}")
    if repository:
        model.source += f", https://huggingface.co/{repository}"
        model.revision = hub.cached_revision(repository, "model.safetensors")
    return model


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
        hub.check_size(name, weights.meta["_file_size"] * 2**20)
        # torchvision unpickles whatever the file holds, so first see that it holds only tensors.
        weights.get_state_dict(progress=False, check_hash=True, weights_only=True)
        module = torchvision.models.get_model(architecture, weights=weights, progress=False)
    else:
        # What torchvision itself sets when it loads the published weights.
        options = {"transform_input": True, "init_weights": False} if architecture in _INCEPTIONS else {}
        sized = {"image_size": side} if architecture.startswith("vit_") else {}
        module = torchvision.models.get_model(architecture, **options, **sized)
    source = f"torchvision {torchvision.__version__} {architecture}" + (f", {weights.url}" if pretrained else "")
    return Model(module, (side, side), tuple(inputs.mean), tuple(inputs.std), source)


_INCEPTIONS = ("googlenet", "inception_v3")
