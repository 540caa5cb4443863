"""A model's image tower as a module from pixels to one row for each image, and the classifier that is made of it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
import transformers

from classifiers.hugging_face.checkpoint import Checkpoint, Loaded
from classifiers.hugging_face.labels import label_members
from classifiers.mapping import ClassMapping
from classifiers.network import MemberMeans, Network
from classifiers.options import Options, class_prompts
from classifiers.zoo import Model
from laconic.core.errors import LaconicError

# Those that score a class by the scaled cosine between an image's embedding and its prompt's.
ZERO_SHOT_TYPES = ("clip", "siglip", "metaclip_2", "chinese_clip", "altclip")
PROMPTS_AT_ONCE = 64


class Tower(torch.nn.Module):
    def __init__(self, module: Any, read: Callable[[Any, torch.Tensor], torch.Tensor]) -> None:
        super().__init__()
        self.module, self._read = module, read

    def forward(self, pixels: torch.Tensor) -> torch.Tensor:
        return self._read(self.module, pixels)


class Cosines:
    """The head of a zero-shot model: a softmax over the classes' logits. SigLIP's bias would cancel out of it."""

    def __init__(self, texts: np.ndarray, scale: float) -> None:
        self._texts = scale * texts / np.linalg.norm(texts, axis=1, keepdims=True)

    def __call__(self, embedding: np.ndarray) -> np.ndarray:
        logits = self._texts @ embedding / np.linalg.norm(embedding)
        scores = np.exp(logits - logits.max())
        return scores / scores.sum()


def classifier(name: str, mapping: ClassMapping, options: Options) -> Network:
    with loading(name):
        checkpoint = Checkpoint.open(name, options.revision)
        if checkpoint.config.model_type in ZERO_SHOT_TYPES:
            return _zero_shot(checkpoint, options.prompts or class_prompts(mapping.names))
        return _image_classifier(checkpoint, mapping)


def backbone(name: str, revision: str) -> Model:
    """A model whose outputs are embeddings, for a probe."""
    checkpoint = Checkpoint.open(name, revision)
    config = checkpoint.config
    if config.model_type in ZERO_SHOT_TYPES:
        return _image_side(checkpoint, _complete(checkpoint, transformers.MODEL_MAPPING[type(config)]))
    if type(config) not in transformers.MODEL_FOR_IMAGE_CLASSIFICATION_MAPPING:
        raise LaconicError(f"{name} is a {config.model_type} model, which does not embed a whole image")
    loaded = _complete(checkpoint, transformers.MODEL_MAPPING[type(config)], may_lack="pooler.")
    # A ViT's pooler is a layer that classifiers are published without. They read the class token.
    read = _class_token if loaded.missing else _pooled
    return checkpoint.model(Tower(loaded.module, read).eval(), loaded.weights_hash)


def _zero_shot(checkpoint: Checkpoint, prompts: tuple[str, ...]) -> Network:
    loaded = _complete(checkpoint, transformers.MODEL_MAPPING[type(checkpoint.config)])
    head = Cosines(_embedded(prompts, checkpoint, loaded.module), float(loaded.module.logit_scale.exp()))
    network = Network(_image_side(checkpoint, loaded), head)
    network.prompts = prompts
    return network


@torch.inference_mode()
def _embedded(prompts: tuple[str, ...], checkpoint: Checkpoint, module: Any) -> np.ndarray:
    tokenizer, longest = checkpoint.tokenizer(), checkpoint.config.text_config.max_position_embeddings
    # SigLIP learnt from lower-case texts that were padded to their full length, with no mask.
    is_siglip = checkpoint.config.model_type == "siglip"
    texts = [prompt.lower() if is_siglip else prompt for prompt in prompts]
    seen: dict[tuple[int, ...], str] = {}
    for prompt, tokens in zip(prompts, tokenizer(texts)["input_ids"], strict=True):
        if len(tokens) > longest:
            raise LaconicError(
                f"the prompt “{prompt}” is longer than the {longest} tokens that {checkpoint.name} reads"
            )
        if (twin := seen.setdefault(tuple(tokens), prompt)) != prompt:
            raise LaconicError(f"{checkpoint.name} reads “{twin}” and “{prompt}” as the same text. Change a prompt.")
    padding = {"padding": "max_length", "max_length": longest, "return_attention_mask": False} if is_siglip else {}
    lots = (texts[start : start + PROMPTS_AT_ONCE] for start in range(0, len(texts), PROMPTS_AT_ONCE))
    inputs = (tokenizer(lot, return_tensors="pt", **({"padding": True} | padding)) for lot in lots)
    return torch.cat([module.get_text_features(**each).pooler_output for each in inputs]).double().numpy()


def _image_side(checkpoint: Checkpoint, loaded: Loaded) -> Model:
    del loaded.module.text_model  # half of the memory, and needed no more
    return checkpoint.model(Tower(loaded.module, _image_features).eval(), loaded.weights_hash)


def _image_classifier(checkpoint: Checkpoint, mapping: ClassMapping) -> Network:
    config = checkpoint.config
    architecture = (config.architectures or [""])[0]
    if "ForImageClassification" not in architecture or not hasattr(transformers, architecture):
        raise LaconicError(
            f"{checkpoint.name} is neither an image classifier nor a zero-shot model like CLIP. "
            f"If it is a backbone, name it as probe:hf:{checkpoint.name}."
        )
    labels = [config.id2label[index] for index in range(config.num_labels)]
    head = MemberMeans(label_members(labels, mapping), outputs=len(labels))
    loaded = _complete(checkpoint, getattr(transformers, architecture))
    return Network(checkpoint.model(Tower(loaded.module, _logits).eval(), loaded.weights_hash), head)


def _complete(checkpoint: Checkpoint, module_class: Any, may_lack: str | tuple[()] = ()) -> Loaded:
    loaded = checkpoint.load(module_class)
    if lacking := sorted(key for key in loaded.missing if not key.startswith(may_lack)):
        raise LaconicError(f"{checkpoint.name} lacks {len(lacking)} of its tensors, such as {lacking[0]}")
    return loaded


def _image_features(module: Any, pixels: torch.Tensor) -> torch.Tensor:
    return module.get_image_features(pixel_values=pixels).pooler_output


def _logits(module: Any, pixels: torch.Tensor) -> torch.Tensor:
    return module(pixel_values=pixels).logits


def _pooled(module: Any, pixels: torch.Tensor) -> torch.Tensor:
    return module(pixel_values=pixels).pooler_output.flatten(1)


def _class_token(module: Any, pixels: torch.Tensor) -> torch.Tensor:
    return module(pixel_values=pixels).last_hidden_state[:, 0]


@contextmanager
def loading(name: str) -> Iterator[None]:
    """Keeps the library's reports and progress bars off the terminal, and gives its many errors one type."""
    log = transformers.utils.logging
    verbosity, had_bars = log.get_verbosity(), log.is_progress_bar_enabled()
    log.set_verbosity_error()
    log.disable_progress_bar()
    try:
        yield
    except LaconicError:
        raise
    except Exception as error:
        raise LaconicError(f"{name} could not be loaded: {type(error).__name__}: {str(error)[:500]}") from error
    finally:
        log.set_verbosity(verbosity)
        if had_bars:
            log.enable_progress_bar()
