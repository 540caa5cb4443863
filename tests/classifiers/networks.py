"""A network that costs nothing, and a plain statement of what any network's scores must be."""

import numpy as np
import torch
from PIL import Image

from classifiers import zoo
from classifiers.mapping import default_mapping
from classifiers.network import MemberMeans

MAPPING = default_mapping()
MEANS = MemberMeans(MAPPING.member_indices())


class Plain:
    """The method read literally: eager float32 on Pillow's pixels."""

    def __init__(self, model):
        self.model = model

    def probabilities(self, images):
        pixels = np.stack([image.resize(self.model.size, Image.Resampling.BILINEAR) for image in images])
        inputs = (np.float32(pixels) / 255 - np.float32(self.model.mean)) / np.float32(self.model.std)
        outputs = self.model.module(torch.from_numpy(inputs.transpose(0, 3, 1, 2).copy())).double().softmax(1)
        scores = torch.stack([outputs[:, members].mean(1) for members in MAPPING.member_indices()], 1)
        return (scores / scores.sum(1, keepdim=True)).numpy()


def tiny_model(outputs=1000):
    torch.manual_seed(0)
    layers = torch.nn.Conv2d(3, 8, 3), torch.nn.ReLU(), torch.nn.Flatten(), torch.nn.Linear(8 * 14 * 10, outputs)
    return zoo.Model(
        torch.nn.Sequential(*layers).eval().requires_grad_(False), (16, 12), (0.5,) * 3, (0.1,) * 3, "tiny"
    )
