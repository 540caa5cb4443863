import json
import shutil

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers
from PIL import Image

from classifiers import catalogue
from classifiers.hugging_face.labels import label_members
from classifiers.mapping import ClassMapping, default_mapping, imagenet_classes
from laconic import api
from laconic.core.errors import LaconicError
from tests.classifiers import tiny_transformers
from tests.toys import noise

NAMES = ("red", "green", "blue")
MAPPING = ClassMapping(NAMES, ((), (), ()))
PHOTO = noise((40, 20))


@pytest.fixture(scope="module")
def siglip(tmp_path_factory):
    tiny_transformers.zero_shot(folder := tmp_path_factory.mktemp("siglip"))
    return folder


@pytest.fixture
def altered(siglip, tmp_path):
    """A copy of the tiny SigLIP, with these settings added to its configuration."""

    def copy(**settings):
        config = (folder := shutil.copytree(siglip, tmp_path / "copy")) / "config.json"
        config.write_text(json.dumps(json.loads(config.read_text()) | settings))
        return folder

    return copy


def pixels_of(folder):
    """As the library prepares them, but of the whole photo, stretched."""
    processor = transformers.AutoImageProcessor.from_pretrained(folder)
    stretched = PHOTO.resize((16, 16), Image.Resampling.BILINEAR)
    return processor(stretched, do_resize=False, return_tensors="pt")["pixel_values"]


@pytest.mark.parametrize(("family", "padding"), [("Siglip", "max_length"), ("CLIP", "longest")])
def test_a_zero_shot_model_gives_the_library_s_own_scores(tmp_path, family, padding):
    name = tiny_transformers.zero_shot(tmp_path, family)
    classifier = api.load_classifier(name, NAMES, prompt="a sketch of {}", class_prompts={"Blue": "blue"}).observer
    assert classifier.prompts == ("a sketch of red", "a sketch of green", "blue")
    assert "16 × 16" in classifier.input_handling
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    length = {"max_length": 12} if family == "Siglip" else {}
    tokens = tokenizer(list(classifier.prompts), padding=padding, return_tensors="pt", **length)["input_ids"]
    outputs = transformers.AutoModel.from_pretrained(tmp_path)(input_ids=tokens, pixel_values=pixels_of(tmp_path))
    truth = outputs.logits_per_image.softmax(1).detach().numpy()
    assert np.ptp(truth) > 0.01
    assert classifier.probabilities([PHOTO]) == pytest.approx(truth, abs=1e-4)


def test_an_image_classifier_scores_a_class_by_the_mean_of_the_labels_of_its_name(tmp_path):
    name = tiny_transformers.image_classifier(tmp_path)
    model = transformers.AutoModelForImageClassification.from_pretrained(tmp_path)
    blue, red, green, scarlet = model(pixels_of(tmp_path)).logits.softmax(1)[0].tolist()
    truth = np.array([(red + scarlet) / 2, green, blue])
    assert catalogue.load(name, MAPPING).probabilities([PHOTO])[0] == pytest.approx(truth / truth.sum(), abs=1e-4)
    with pytest.raises(LaconicError, match=r"no label “pink”\. Its 4 labels are: Blue, "):
        api.load_classifier(name, ["red", "pink"])


def test_imagenet_s_labels_go_through_members():
    mapping, labels = default_mapping(), [entry.name.split(",")[0] for entry in imagenet_classes()]
    assert label_members(labels, mapping) == mapping.member_indices()
    assert label_members([entry.wnid for entry in imagenet_classes()], mapping) == mapping.member_indices()
    assert label_members(["background", *labels], mapping)[0] == [index + 1 for index in mapping.member_indices()[0]]
    with pytest.raises(LaconicError, match="no label"):
        label_members([f"LABEL_{index}" for index in range(1000)], mapping)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prompt": "a photo"}, "Put {} where"),
        ({"prompt": "a " * 20 + "{}"}, "longer than the 12 tokens"),
        ({"class_prompts": {"red": "x", "blue": "x"}}, "Two classes have the prompt"),
        ({"class_prompts": {"red": "rojo", "blue": "azul"}}, "reads “rojo” and “azul” as the same"),
        ({"class_prompts": {"pink": "x"}}, "not one of the classes"),
    ],
)
def test_a_useless_prompt_is_refused(siglip, options, message):
    with pytest.raises(LaconicError, match=message):
        api.load_classifier(f"hf:{siglip}", NAMES, **options)


def test_a_model_s_own_code_is_never_run(altered, siglip, tmp_path):
    own = {f"Auto{part}": "own.Own" for part in ("Config", "Model", "ImageProcessor")}
    folder = altered(auto_map=own, _attn_implementation_internal="no/kernel", attn_implementation="no/kernel")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert catalogue.load(f"hf:{folder}", MAPPING).weights_hash == catalogue.load(f"hf:{siglip}", MAPPING).weights_hash
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": own}))
    with pytest.raises(LaconicError, match="own code is never run"):
        catalogue.load(f"hf:{folder}", MAPPING)
    assert not (tmp_path / "ran").exists()


def test_pickled_weights_are_never_loaded(altered):
    folder = altered(transformers_weights="adapter_model.bin")
    for name in ("pytorch_model.bin", "adapter_model.bin"):
        torch.save(safetensors.torch.load_file(folder / "model.safetensors"), folder / name)
    (folder / "model.safetensors").unlink()
    with pytest.raises(LaconicError, match="Pickled weights"):
        catalogue.load(f"hf:{folder}", MAPPING)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"vision_config": {"model_type": "timm_wrapper"}}, "model of timm"),
        ({"quantization_config": {"quant_method": "fp8"}}, "would load more code"),
        ({"vision_config": {"hidden_size": 120_000, "num_hidden_layers": 1}}, "far fewer weights"),
        ({"vision_config": tiny_transformers.VISION | {"num_hidden_layers": 2}}, "lacks 16 of its tensors"),
        ({"vision_config": {"num_hidden_layers": 201}}, "above the limit of 200"),
        ({"model_type": "dinov2"}, "name it as probe:hf:"),
    ],
)
def test_a_configuration_that_does_not_suit_is_refused(altered, settings, message):
    with pytest.raises(LaconicError, match=message):
        catalogue.load(f"hf:{altered(**settings)}", MAPPING)


def test_a_missing_tokenizer_is_noticed(altered):
    ((folder := altered()) / "tokenizer.json").unlink()
    with pytest.raises(LaconicError, match="no tokenizer"):
        catalogue.load(f"hf:{folder}", MAPPING)


@pytest.mark.parametrize("name", ["hf:/models/x", "hf:../x", "hf:~/x", "probe:hf:./x", "probe:resnet18@x.pth"])
def test_only_an_admin_names_a_folder(name):
    catalogue.check_name(name, local_files=True)
    with pytest.raises(LaconicError, match="only an admin"):
        catalogue.check_name(name, local_files=False)


@pytest.mark.parametrize("name", ["hf:a/b/c", "hf:a/b@../c", "hf:", "probe:hf-hub:a/b", "probe:chat:x", "chat:a b"])
def test_a_malformed_name_is_refused(name):
    with pytest.raises(LaconicError, match="not a classifier's name"):
        catalogue.check_name(name, local_files=True)


def test_a_pasted_address_is_met_with_the_name_to_use():
    with pytest.raises(LaconicError, match=r"write hf:google/siglip$"):
        catalogue.check_name("https://huggingface.co/google/siglip", local_files=False)
