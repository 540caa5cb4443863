"""Classifiers by name. Importing this module does not import torch."""

import enum
import re
from collections.abc import Iterable, Mapping, Sequence

from PIL import Image

from classifiers import baselines, plugins
from classifiers.chat import endpoint
from classifiers.chat.model import ChatModel
from classifiers.chat.replies import Replies, RepliesOnDisk
from classifiers.mapping import ClassMapping
from classifiers.options import USUAL, Options, chat_question, class_prompts
from classifiers.protocol import TraceableClassifier
from classifiers.square import InSquare
from laconic.core.errors import LaconicError
from laconic.core.square import in_square

DEFAULT_NETWORKS = (
    "mobilenetv3_large_100.ra_in1k",
    "resnet50.a1_in1k",
    "convnext_tiny.fb_in1k",
    "vit_small_patch16_224.augreg_in21k_ft_in1k",
)
# Known to work, on any classes. Each comes with what a researcher needs to know to choose it.
SUGGESTED = {
    "hf:google/siglip-base-patch16-224": "zero-shot, from the class names · 0.8 GB",
    "probe:hf:facebook/dinov2-small": "learns from the training collection · 0.1 GB",
}


class Kind(enum.Enum):
    IMAGENET = enum.auto()  # of timm or torchvision
    HUGGING_FACE = enum.auto()
    PROBE = enum.auto()
    CHAT = enum.auto()
    BASELINE = enum.auto()
    PLUGIN = enum.auto()


_PREFIXES = {"hf:": Kind.HUGGING_FACE, "probe:": Kind.PROBE, "chat:": Kind.CHAT}
# No slash and no other prefix in a timm name: timm would follow `hf-hub:` or `local-dir:` to wherever they point.
_TIMM = r"\w[\w-]*(?:\.[\w-]+)?(?:@(?P<file>.+))?"
_HUGGING_FACE = r"hf:(?:\w[\w.-]*/\w[\w.-]*(?:@\w[\w.-]*)?|(?P<folder>[/.~].*))"
_NAMES = {
    Kind.IMAGENET: f"(?:torchvision:)?{_TIMM}",
    Kind.HUGGING_FACE: _HUGGING_FACE,
    Kind.PROBE: f"probe:(?:{_HUGGING_FACE}|{_TIMM})",
    Kind.CHAT: r"chat:[\w@][\w.:/@+-]*",
}


def kind_of(name: str) -> Kind:
    if name in baselines.BASELINES:
        return Kind.BASELINE
    if name in plugins.installed():
        return Kind.PLUGIN
    return next((kind for prefix, kind in _PREFIXES.items() if name.startswith(prefix)), Kind.IMAGENET)


def needs_members(name: str) -> bool:
    """Whether this is an ImageNet network, which knows a class only by its ImageNet members.

    Of a model on Hugging Face, that is known only once it is loaded.
    """
    return kind_of(name) is Kind.IMAGENET


def needs_training(name: str) -> bool:
    return kind_of(name) in (Kind.BASELINE, Kind.PROBE)


def names_a_file(name: str) -> bool:
    """Whether its weights are in a file or folder of this computer's."""
    pattern = _NAMES.get(kind_of(name))
    return bool(pattern and (match := re.fullmatch(pattern, name, re.ASCII)) and any(match.groupdict().values()))


def check_name(name: str, local_files: bool) -> None:
    """Refuse a malformed name, or one that points to a file unless that is allowed. Loads nothing."""
    if (kind := kind_of(name)) not in _NAMES:
        return
    if not re.fullmatch(_NAMES[kind], name, re.ASCII):
        if repository := re.fullmatch(r"(?:hf:)?(?:https://huggingface\.co/)?(\w[\w.-]*/\w[\w.-]*)/?", name):
            raise LaconicError(f"“{name}” is not a classifier's name. For Hugging Face, write hf:{repository[1]}")
        raise LaconicError(
            f"“{name}” is not a classifier's name. Give one like resnet50.a1_in1k (timm), torchvision:googlenet, "
            "hf:google/siglip-base-patch16-224, probe:hf:facebook/dinov2-small or chat:MODEL, or a plug-in's."
        )
    if names_a_file(name) and not local_files:
        raise LaconicError(f"“{name}” names weights in a file on the server, which only an admin may do")
    if kind is Kind.CHAT:
        endpoint.check_model(name.removeprefix("chat:"))


def prompts_for(
    name: str, mapping: ClassMapping, template: str = "", own: Mapping[str, str] = {}, question: str = ""
) -> tuple[str, ...]:
    """The texts that a classifier of this name would be given, if it reads any."""
    if (kind := kind_of(name)) is Kind.CHAT:
        return (chat_question(mapping.names, question),)
    if kind is not Kind.HUGGING_FACE:
        return ()
    return class_prompts(mapping.names, template, {mapping.names[mapping.label(key)]: own[key] for key in own})


def load(
    name: str, mapping: ClassMapping, options: Options = USUAL, replies: Replies | None = None
) -> TraceableClassifier:
    """A classifier that needs no training. A chat model keeps its replies in `replies`, or else on the disk."""
    check_name(name, local_files=True)
    if needs_training(name):
        raise LaconicError(f"{name} learns from training photos, and was given none")
    return shown(_load(name, mapping, options, replies), options)


def fit(
    name: str, photos: Iterable[tuple[Image.Image, int]], class_names: Sequence[str], options: Options = USUAL
) -> tuple[TraceableClassifier, bytes]:
    """A baseline or probe, and the bytes that `restore` makes it from. Each photo has its class's position."""
    check_name(name, local_files=True)
    if options.square:  # it learns on what it will be shown
        photos = ((in_square(image), label) for image, label in photos)
    if kind_of(name) is Kind.PROBE:
        from classifiers import probes

        probe = probes.fit(name.removeprefix("probe:"), photos, class_names, options)
        return shown(probe, options), probe.dumps()
    small = [(baselines.shrunk(name, image), label) for image, label in photos]
    images, labels = [image for image, _ in small], [label for _, label in small]
    fitted = baselines.fit(
        name, images, labels, len(class_names), class_names=class_names, calibrated=options.calibrated
    )
    return shown(fitted, options), fitted.dumps()


def restore(name: str, data: bytes, options: Options) -> TraceableClassifier:
    if kind_of(name) is not Kind.PROBE:
        return shown(baselines.loads(data), options)
    check_name(name, local_files=True)
    from classifiers import probes

    return shown(probes.loads(name.removeprefix("probe:"), options.revision, data), options)


def shown(classifier: TraceableClassifier, options: Options) -> TraceableClassifier:
    """The classifier, looking at whatever the options say."""
    return InSquare(classifier) if options.square else classifier


def _load(name: str, mapping: ClassMapping, options: Options, replies: Replies | None) -> TraceableClassifier:
    match kind_of(name):
        case Kind.PLUGIN:
            return plugins.load(name, mapping.names)
        case Kind.CHAT:
            (question,) = options.prompts or prompts_for(name, mapping)
            replies = RepliesOnDisk() if replies is None else replies
            return ChatModel(name.removeprefix("chat:"), question, mapping.names, replies)
        case Kind.HUGGING_FACE:
            from classifiers.hugging_face import towers

            return towers.classifier(name.removeprefix("hf:"), mapping, options)
    members = mapping.member_indices()
    from classifiers.network import MemberMeans, Network
    from classifiers.zoo import build

    return Network(build(name), MemberMeans(members))
