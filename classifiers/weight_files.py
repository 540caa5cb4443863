"""A researcher's own weights for an architecture of timm or torchvision."""

import argparse
import re
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from classifiers.mapping import IMAGENET_CLASSES
from laconic.core.errors import LaconicError


def read_weights(file: Path) -> dict[str, torch.Tensor]:
    """From safetensors, or from a checkpoint of torch's that holds nothing but tensors and plain values."""
    if not file.is_file():
        raise LaconicError(f"there is no weights file {file}")
    try:
        if file.suffix.lower() == ".safetensors":
            weights: Any = safetensors.torch.load_file(file)
        else:
            # timm's training script saves its options too. A Namespace only holds values, and runs nothing.
            with torch.serialization.safe_globals([argparse.Namespace]):
                weights = torch.load(file, map_location="cpu", weights_only=True)
        for key in ("state_dict", "model_state_dict", "model"):  # where training scripts put them
            weights = weights.get(key, weights)
        return {_modern(key): tensor.detach() for key, tensor in weights.items()}
    except Exception as error:  # a damaged file raises errors of nearly every kind
        raise LaconicError(
            f"{file} is damaged, or holds more than tensors. Pickled objects can run code and are never loaded: "
            "save the weights with safetensors.torch.save_model(model, FILE) or torch.save(model.state_dict(), FILE)."
        ) from error


def _modern(key: str) -> str:
    key = re.sub(r"^(module\.|_orig_mod\.)+", "", key)  # parallel training and torch.compile each add a prefix
    return re.sub(r"(denselayer\d+\.(?:norm|conv))\.([12])\.", r"\1\2.", key)  # older DenseNets have norm.1 for norm1


def fill(module: Any, weights: dict[str, torch.Tensor], name: str, headless: bool) -> None:
    """A headless module takes all but the file's classifier."""
    expected = module.state_dict()
    for key, tensor in weights.items():
        is_head = key in expected and expected[key].shape[:1] == (IMAGENET_CLASSES,)
        if is_head and tensor.ndim and len(tensor) != IMAGENET_CLASSES:
            raise LaconicError(f"{name} has {len(tensor):,} outputs, not ImageNet's 1,000")
    # GoogLeNet's and Inception's auxiliary heads serve training only, so a file may have them or not.
    optional: tuple[str, ...] = ("aux", "Aux")
    if headless:
        heads = module.pretrained_cfg.get("classifier") or ()
        optional += tuple(f"{head}." for head in ([heads] if isinstance(heads, str) else heads))
    # Older files lack batch norm's counter, which evaluation does not use.
    differing = (key for key in expected.keys() ^ weights.keys() if not key.endswith("num_batches_tracked"))
    if odd := sorted(key for key in differing if not key.startswith(optional)):
        raise LaconicError(f"{name}: the file does not fit the architecture: {len(odd)} tensors differ, as {odd[0]}")
    # The module's own state carries the version numbers of its layers, without which MnasNet refuses to load.
    expected.update({key: tensor for key, tensor in weights.items() if key in expected})
    try:
        module.load_state_dict(expected)
    except RuntimeError as error:
        raise LaconicError(f"{name}: the file does not fit the architecture: {str(error)[:300]}") from error
