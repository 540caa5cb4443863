"""Loads a bundle's classifiers as its study had them, and says where they differ from the record."""

from collections.abc import Iterator

from classifiers import catalogue
from classifiers.chat.model import StoredChatModel
from classifiers.mapping import ClassMapping
from classifiers.options import Options
from classifiers.protocol import TraceableClassifier
from laconic.bundle.codebook.machines import CHAT_REPLIES, PROMPTS
from laconic.bundle.reading import Folder, member, read_rows
from laconic.bundle.table import Row
from laconic.core.errors import LaconicError


def load(folder: Folder, observer: Row, other: str | None, mapping: ClassMapping, square: bool) -> TraceableClassifier:
    """`other` is the name to load in place of the observer's own. No chat endpoint is ever asked."""
    name = observer["observer"]
    rows = read_rows(folder, PROMPTS) if (folder / PROMPTS.file_name).exists() else ()  # 0.1.0 had no prompts
    prompts = tuple(row["prompt"] for row in rows if row["observer"] == name)
    options = Options(square, prompts, "" if other else observer["revision"])
    if catalogue.kind_of(other or name) is catalogue.Kind.CHAT:
        replies = {row["request"]: row["reply"] for row in read_rows(folder, CHAT_REPLIES) if row["observer"] == name}
        return catalogue.shown(StoredChatModel(observer["source"], "".join(prompts), mapping.names, replies), options)
    if other is None and catalogue.names_a_file(name):  # a bundle does not choose which of our files are opened
        raise LaconicError("its weights were a file. Say where that is here, with --model NAME OTHER.")
    if observer["file"]:
        return catalogue.restore(other or name, member(folder, observer["file"]).read_bytes(), options)
    return catalogue.load(other or name, mapping, options)


def differences(classifier: TraceableClassifier, observer: Row) -> Iterator[str]:
    if classifier.weights_hash != observer["weights_hash"]:
        yield "its weights here are not those of the study"
    # Of the classifiers of 0.1.0 it is recorded only that they stretched the image to "its input size".
    recorded = observer["input_handling"]
    if recorded and not classifier.input_handling.startswith(recorded.removesuffix("its input size")):
        yield f"here it sees {classifier.input_handling or 'what it does not report'}, but in the study {recorded}"
