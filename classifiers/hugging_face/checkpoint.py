"""Reads a model's files, which anybody may have written, so that none of them can run code.

Transformers lets a repository choose code in several ways: Python files, pickled weights, adapters, kernels that are
named in the configuration, and backbones from other repositories. So we read the configuration and the tensors
ourselves, and hand them to one of the library's own classes.
"""

import json
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import safetensors.torch
import torch
import transformers
from PIL import Image

from classifiers import hub
from classifiers.zoo import Model, hash_of_tensors
from laconic.core.errors import LaconicError

WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
VOCABULARIES = ("tokenizer.json", "vocab.json", "vocab.txt", "*.model")
FILES = (
    *("config.json", "preprocessor_config.json", "processor_config.json", *WEIGHTS, *VOCABULARIES),
    *("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "merges.txt"),
)
LONGEST_SIDE = 1024
# Each of these is built one by one before any weights are looked at, so a huge number would fill the memory.
_MOST = {"layers": 200, "depths": 200, "num_labels": 100_000}
# Settings that choose how the library runs a model, or what else it loads.
_IGNORED = {"auto_map", "attn_implementation", "experts_implementation", "transformers_weights"}
_REFUSED = {"quantization_config", "backbone", "use_timm_backbone", "use_pretrained_backbone"}


class Loaded(NamedTuple):
    module: Any
    weights_hash: str
    missing: set[str]  # the module's tensors that the files lack, which are left random


@dataclass
class Checkpoint:
    name: str
    folder: Path
    revision: str
    source: str
    config: Any

    @classmethod
    def open(cls, name: str, revision: str) -> "Checkpoint":
        """`name` is OWNER/MODEL, perhaps with @REVISION, or the path of a folder."""
        if name.startswith(("/", ".", "~")):
            if not (folder := Path(name).expanduser()).is_dir():
                raise LaconicError(f"there is no folder {folder}")
            revision, origin = "", f"from the folder {folder.resolve().name}"
        else:
            repository, _, named_revision = name.partition("@")
            folder = hub.download(repository, revision or named_revision, FILES)
            revision, origin = folder.name, f"https://huggingface.co/{repository}"
        settings = json.loads((folder / "config.json").read_bytes(), object_hook=_safe_settings)
        if (kind := settings.get("model_type")) not in transformers.CONFIG_MAPPING:
            raise LaconicError(
                f"{name} is no model that transformers has built in, and a model's own code is never run"
            )
        config = transformers.CONFIG_MAPPING[kind].from_dict(settings)
        return cls(name, folder, revision, f"transformers {transformers.__version__}, {origin}", config)

    def load(self, module_class: Any) -> Loaded:
        files = sorted(file for pattern in WEIGHTS for file in self.folder.glob(pattern))
        if not files:
            raise LaconicError(
                f"{self.name} has no model.safetensors. Pickled weights can run code, and are never loaded."
            )
        tensors = {key: tensor for file in files for key, tensor in safetensors.torch.load_file(file).items()}
        with torch.device("meta"):  # takes no memory, however large a model the configuration asks for
            wanted = module_class(self.config).num_parameters()
        if wanted > 2 * sum(tensor.numel() for tensor in tensors.values()):
            raise LaconicError(f"{self.name} has far fewer weights than its configuration asks for")
        weights_hash = hash_of_tensors(tensors)
        module, report = module_class.from_pretrained(
            None, config=self.config, state_dict=tensors, dtype=torch.float32, output_loading_info=True
        )
        return Loaded(module.eval().requires_grad_(False), weights_hash, set(report["missing_keys"]))

    def tokenizer(self) -> Any:
        # Without a vocabulary the library makes an empty one, and says nothing.
        if not any(any(self.folder.glob(pattern)) for pattern in VOCABULARIES):
            raise LaconicError(f"{self.name} has no tokenizer")
        return transformers.AutoTokenizer.from_pretrained(
            self.folder, config=self.config, trust_remote_code=False, local_files_only=True
        )

    def model(self, module: torch.nn.Module, weights_hash: str) -> Model:
        """The module, with the input size and normalisation that its image processor is seen to give."""
        processor = transformers.AutoImageProcessor.from_pretrained(
            self.folder, config=self.config, trust_remote_code=False, local_files_only=True
        )
        sizes = [dict(getattr(processor, name, None) or {}) for name in ("size", "crop_size", "pad_size")]
        if any((side or 0) > LONGEST_SIDE for size in sizes for name, side in size.items() if name != "longest_edge"):
            raise LaconicError(f"{self.name} wants images of more than {LONGEST_SIDE} pixels a side")
        blanks = [Image.new("RGB", (64, 64), colour) for colour in ("black", "white", "red")]
        pixels = processor(images=blanks, return_tensors="pt")["pixel_values"].double().numpy()
        if pixels.ndim != 4 or pixels.shape[1] != 3:
            raise LaconicError(f"{self.name} does not take plain images of a fixed size")
        height, width = pixels.shape[2:]
        black, white, red = pixels[:, :, height // 2, width // 2]
        mean, std = -black / (white - black), 1 / (white - black)
        if not np.allclose(red * std + mean, (1, 0, 0), atol=1e-3):
            raise LaconicError(f"{self.name} does not take its colours as red, green and blue")
        model = Model(module, (width, height), tuple(mean.tolist()), tuple(std.tolist()), self.source, self.revision)
        model.weights_hash = weights_hash  # of the files, since a new release of the library may rename the tensors
        return model


def _safe_settings(settings: dict[str, Any]) -> dict[str, Any]:
    """One level of a configuration. Nested ones pass through here too."""
    if str(settings.get("model_type")).startswith("timm"):
        raise LaconicError("this is a model of timm, which is named without hf: and its owner")
    if refused := [key for key in _REFUSED if settings.get(key)]:
        raise LaconicError(f"the model's configuration sets {refused[0]}, which would load more code or files")
    for (key, value), (ending, most) in product(settings.items(), _MOST.items()):
        counts = value if isinstance(value, list) else [value]
        if key.endswith(ending) and any(isinstance(count, int) and count > most for count in counts):
            raise LaconicError(f"the model's configuration sets {key} above the limit of {most:,}")
    return {key: value for key, value in settings.items() if key not in _IGNORED and not key.startswith("_")}
