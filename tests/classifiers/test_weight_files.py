import argparse
import re

import safetensors.torch
import timm.utils
import torch
import torchvision

from classifiers import zoo


def test_a_deprecated_timm_name_gets_the_input_of_the_model_that_it_stands_for(tmp_path):
    safetensors.torch.save_model(timm.create_model("tf_efficientnet_b1"), tmp_path / "w.safetensors")
    model = zoo.build(f"tf_efficientnet_b1_ap@{tmp_path}/w.safetensors")
    assert (model.size, model.mean) == ((240, 240), (0.5, 0.5, 0.5))


def test_mnasnet_loads(tmp_path):
    torch.save(weights := torchvision.models.mnasnet0_5().state_dict(), tmp_path / "w.pth")
    assert zoo.build(f"torchvision:mnasnet0_5@{tmp_path}/w.pth").weights_hash == zoo.hash_of_tensors(weights)


def test_an_older_densenet_loads(tmp_path):
    weights = torchvision.models.densenet121().state_dict()
    older = {re.sub(r"(layer\d+\.[a-z]+)([12])", r"\1.\2", key): each for key, each in weights.items() if each.ndim}
    assert "features.denseblock1.denselayer1.norm.1.weight" in older
    torch.save(older, tmp_path / "w.pth")
    assert zoo.build(f"torchvision:densenet121@{tmp_path}/w.pth").weights_hash == zoo.hash_of_tensors(weights)


def test_a_checkpoint_of_timm_s_training_loads(tmp_path):
    module = timm.create_model("test_resnet")
    optimiser, options = torch.optim.SGD(module.parameters()), argparse.Namespace(model="test_resnet")
    timm.utils.CheckpointSaver(module, optimiser, options, checkpoint_dir=str(tmp_path)).save_checkpoint(0, 0.5)
    assert zoo.build(f"test_resnet@{tmp_path}/last.pth.tar").weights_hash == zoo.hash_of_tensors(module.state_dict())
