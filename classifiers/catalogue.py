"""Classifiers by name. Importing this module does not import torch."""

import re

from classifiers import plugins
from classifiers.mapping import ClassMapping
from classifiers.protocol import TraceableClassifier
from laconic.core.errors import LaconicError

DEFAULT_NETWORKS = (
    "mobilenetv3_large_100.ra_in1k",
    "resnet50.a1_in1k",
    "convnext_tiny.fb_in1k",
    "vit_small_patch16_224.augreg_in21k_ft_in1k",
)
# No slash and no other prefix: timm would follow `hf-hub:` or `local-dir:` to wherever they point.
_NETWORK = re.compile(r"(torchvision:)?\w[\w-]*(\.[\w-]+)?(?P<file>@.+)?", re.ASCII)


def needs_members(name: str) -> bool:
    """Whether this is an ImageNet network, which knows a class only by its ImageNet members."""
    return name not in plugins.installed()


def check_name(name: str, local_files: bool) -> None:
    """Refuse a malformed name, or one that points to a file unless that is allowed. Loads nothing."""
    if name in plugins.installed():
        return
    if not (match := _NETWORK.fullmatch(name)):
        raise LaconicError(
            f"“{name}” is not a classifier's name. Give a timm name (resnet50.a1_in1k), a torchvision name "
            "(torchvision:googlenet), either of them followed by @FILE for your own weights, or the name of a plug-in."
        )
    if match["file"] and not local_files:
        raise LaconicError(f"“{name}” names a weights file on the server, which only an admin may do")


def load(name: str, mapping: ClassMapping) -> TraceableClassifier:
    check_name(name, local_files=True)
    if not needs_members(name):
        return plugins.load(name, mapping.names)
    members = mapping.member_indices()
    from classifiers.network import MemberMeans, Network
    from classifiers.zoo import build

    return Network(build(name), MemberMeans(members))
