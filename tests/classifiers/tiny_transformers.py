"""Tiny models of transformers with random weights, saved to folders as their publishers would save them."""

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

SMALL = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
VISION = {**SMALL, "image_size": 16, "patch_size": 8}
WORDS = ["[PAD]", "[UNK]", "a", "photo", "sketch", "of", ".", "red", "green", "blue", "lion", "wolf", "[END]"]
SQUARE = {"height": 16, "width": 16}


def zero_shot(folder, family="Siglip"):
    torch.manual_seed(0)
    end = len(WORDS) - 1
    text = {**SMALL, "vocab_size": len(WORDS), "max_position_embeddings": 12, "bos_token_id": 0, "eos_token_id": end}
    config = getattr(transformers, f"{family}Config")(text_config=text | {"pad_token_id": 0}, vision_config=VISION)
    model = getattr(transformers, f"{family}Model")(config)
    model.logit_scale.data.fill_(2)
    model.save_pretrained(folder)
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(WORDS)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing("$A [END]", special_tokens=[("[END]", end)])
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, pad_token="[PAD]").save_pretrained(folder)
    sizes = {"size": SQUARE} if family == "Siglip" else {"size": {"shortest_edge": 20}, "crop_size": SQUARE}
    getattr(transformers, f"{family}ImageProcessor")(**sizes).save_pretrained(folder)
    return f"hf:{folder}"


def image_classifier(folder, labels=("Blue", "red, crimson", "green", "scarlet, red")):
    torch.manual_seed(0)
    config = transformers.ViTConfig(**VISION, id2label=dict(enumerate(labels)), initializer_range=0.3)
    transformers.ViTForImageClassification(config).save_pretrained(folder)
    transformers.ViTImageProcessor(size=SQUARE, image_mean=[0.2, 0.4, 0.6]).save_pretrained(folder)
    return f"hf:{folder}"
