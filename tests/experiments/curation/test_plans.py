"""Awkward layouts: each is read rightly, or stops at a question whose answer leads to the right reading."""

import io
import json

import openpyxl
import pytest

from classifiers.mapping import ClassMapping, default_mapping
from experiments.domain.curation import plan_summaries, plans
from laconic.core.errors import LaconicError
from laconic.files.datasets import Choices, on_disk
from tests.photo_files import in_memory

NEW, TWENTY = ClassMapping((), ()), default_mapping()


def plan_of(files, classes, **choices):
    return plans.make_plan(plans.read_for(files, Choices(**choices), classes), Choices(**choices), classes)


def labels_of(plan):
    assert not plan.obstacle
    return {photo.name: label for label, photos in plan.by_class.items() for photo in photos}


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(out := io.BytesIO())
    return out.getvalue()


def lines(*records):
    return "\n".join(map(json.dumps, records))


def check(files, classes, answers, expected):
    """Each answer must be one that the plan offers, when it stops without it."""
    given = {}
    for choice, value in answers.items():
        stopped = plan_of(files, classes, **given)
        offered = {question.choice: question.answers for question in stopped.listing.reading.questions}
        assert stopped.obstacle
        assert {True: "yes", False: "no"}.get(value, value) in offered[choice]
        given[choice] = value
    assert expected == [label for _, label in sorted(labels_of(plan_of(files, classes, **given)).items())]


# Photos as path=class (- if it is left out), tables, the classes, and the answers that it takes.
LAYOUTS = {
    "splits above classes": ("train/cat/1=cat train/dog/1=dog val2017/cat/1=cat val2017/dog/1=dog", {}, NEW, {}),
    "splits below classes": ("cat/train/1=cat cat/test/1=cat dog/train/1=dog dog/test/1=dog", {}, NEW, {}),
    "doubled splits": (
        "seg_train/seg_train/sea/1=sea seg_test/seg_test/hill/2=hill seg_pred/seg_pred/3=-",
        {},
        NEW,
        {},
    ),
    "a train among vehicles": ("train/car/1=car train/train/1=train test/car/1=car test/train/1=train", {}, NEW, {}),
    "a test folder beside classes": ("cat/1=cat dog/1=dog test/1=-", {}, NEW, {}),
    "names that only hold a split": ("bullet_train/1=bullet+train test_tube/1=test+tube", {}, NEW, {}),
    "splits that are meant": ("train/1=train test/2=test", {}, NEW, {"folder_level": "1"}),
    "splits within names": ("cat_train/1=cat+train cat_test/1=cat+test", {}, NEW, {"folder_level": "1"}),
    "a folder that the table misses": ("a/1=cat a/2=dog stage2/3=-", {"t.csv": "id,label\n1,cat\n2,dog"}, NEW, {}),
    "a stray beside the classes": ("10/a=10 2/a=2 cover=-", {}, NEW, {}),
    "letters above classes": ("a/abbey/1=abbey a/alley/1=alley b/beach/1=beach", {}, NEW, {}),
    "letters as classes": ("a/1=a b/1=b", {}, NEW, {}),
    "coarse and fine": ("pet/cat/1=pet pet/dog/1=pet wild/fox/1=wild", {}, NEW, {"folder_level": "1"}),
    "groups above known classes": ("pet/cat/1=cat pet/dog/1=dog wild/fox/1=fox", {}, TWENTY, {}),
    "breeds below known classes": ("dog/pug/1=dog dog/beagle/1=dog cat/1=cat", {}, TWENTY, {}),
    "places below known classes": ("cat/indoor/1=cat dog/outdoor/1=dog", {}, TWENTY, {"folder_level": "1"}),
    "shape above texture": ("cat/dog/1=cat dog/cat/1=dog", {}, TWENTY, {"folder_level": "1"}),
    "masks of known classes": (
        "rgb/cat/1=cat rgb/dog/1=dog other/cat/1=- other/dog/1=-",
        {},
        TWENTY,
        {"subfolder": "rgb"},
    ),
    "versions that are all wanted": ("up/cat/1=cat down/cat/1=cat", {}, TWENTY, {"subfolder": "."}),
    "masks within each class": (
        "a1/images/1=a1 a1/masks/1=- b1/images/1=b1 b1/masks/1=-",
        {},
        NEW,
        {"subfolder": "images"},
    ),
    "masks beside photos": ("cat/1=cat cat/1_mask=- dog/1=dog", {}, NEW, {"skip": "*_mask.*"}),
    "flat masks and a table": (
        "images/a=cat images/b=dog masks/a=- masks/b=-",
        {"t.csv": "id,label\na,cat\nb,dog"},
        NEW,
        {"subfolder": "images"},
    ),
    "wnids in names": ("train/n02129604_1=tiger train/n02129165_1=lion", {}, NEW, {}),
    "digits": ("0/a=0 7/a=7", {}, NEW, {}),
    "indices for new classes": ("0/a=tench 281/a=tabby", {}, NEW, {"imagenet_indices": True}),
    "room numbers": ("101/a=101 281/a=281", {}, NEW, {"imagenet_indices": False}),
    "indices in a list": ("a=tiger b=lion", {"val.txt": "a.jpg 292\nb.jpg 291\n"}, TWENTY, {"imagenet_indices": True}),
    "a list beside class folders": ("cat/a=cat dog/b=dog", {"t.txt": "cat/a.jpg 0\ndog/b.jpg 1\n"}, NEW, {}),
    "numbers beside class folders": ("cat/a=cat dog/b=dog", {"t.csv": "file,label\na,0\nb,1"}, NEW, {}),
    "no header": ("a=photo b=drawing", {"t.csv": "a.jpg,photo\nb.jpg,drawing"}, NEW, {}),
    "no header or extensions": ("a=cat b=dog", {"t.tsv": "cat\ta\ndog\tb"}, NEW, {}),
    "no header, two candidates": (
        "a=red b=blue",
        {"t.csv": "a.jpg,car,red\nb.jpg,van,blue"},
        NEW,
        {"label_column": "3"},
    ),
    "a header in German": ("a=cat b=dog", {"t.csv": "Titel\n\nBild;Tier\na.jpg;cat\nb.jpg;dog"}, TWENTY, {}),
    "a photo named like a column": ("image=cat b=dog", {"t.csv": "image,label\nimage,cat\nb,dog"}, NEW, {}),
    "two label columns": (
        "a=pet b=wild",
        {"t.csv": "file,label,class\na,cat,pet\nb,fox,wild"},
        NEW,
        {"label_column": "class"},
    ),
    "one of them known": ("a=cat b=fox", {"t.csv": "file,label,class\na,pet,cat\nb,wild,fox"}, TWENTY, {}),
    "a column against folders": (
        "mon/a=pug mon/b=cur tue/c=pug",
        {"t.csv": "id,breed\na,pug\nb,cur\nc,pug"},
        NEW,
        {"label_column": "breed"},
    ),
    "attributes beside folders": ("cat/a=cat cat/b=cat dog/c=dog", {"t.csv": "id,view\na,up\nb,down\nc,up"}, NEW, {}),
    "one-hot": ("a=rust b=scab", {"t.csv": "id,rust,scab\na,1,0\nb,0,1"}, NEW, {"label_column": "one-hot"}),
    "a column of masks": (
        "a=cat b=dog c=- d=-",
        {"t.csv": "left,right,label\na.jpg,c.jpg,cat\nb.jpg,d.jpg,dog"},
        NEW,
        {"file_column": "left"},
    ),
    "labels that are files' numbers": ("0=1 1=0", {"t.csv": "id,label\n0,1\n1,0"}, NEW, {}),
    "R's row numbers": ("1=dog 2=cat", {"t.csv": "X,pic,label\n1,2.jpg,cat\n2,1.jpg,dog"}, NEW, {}),
    "rows from one, files from nought": (
        "0=- 1=cat 2=dog",
        {"t.csv": "id,label\n1,cat\n2,dog\n3,cat"},
        NEW,
        {"file_column": "id"},
    ),
    "a table for each split": (
        "train/1=cat train/2=dog test/1=dog test/2=cat",
        {"train.csv": "id,label\n1,cat\n2,dog", "test_labels.csv": "id,label\n1,dog\n2,cat"},
        NEW,
        {},
    ),
    "a placeholder by another name": (
        "a=dog b=fox c=- d=-",
        {"t.csv": "id,label\na,dog\nb,fox", "example.csv": "id,label\nc,cat\nd,cat"},
        TWENTY,
        {"table": "d/t.csv"},
    ),
    "predictions": (
        "a=dog b=fox",
        {"t.csv": "id,label\na,dog\nb,fox", "resnet_preds.csv": "id,label\na,cat"},
        TWENTY,
        {},
    ),
    "two raters": (
        "a=cat b=dog",
        {"r1.csv": "id,label\na,cat\nb,dog", "r2.csv": "id,label\na,fox"},
        NEW,
        {"table": "d/r1.csv"},
    ),
    "absent and present": ("a=dog b=-", {"t.csv": "id,label,present\na,cat,no\na,dog,yes\nb,cat,FALSE"}, TWENTY, {}),
    "a table against its folder": ("cat/a=- cat/b=cat dog/c=dog", {"t.csv": "id,label\na,dog\nb,cat"}, NEW, {}),
    "YOLO's notes": (
        "cat/0=cat dog/1=dog",
        {"labels/0.txt": "1 0.5 0.4 0.2 0.1", "labels/1.txt": "0 0.5 0.4 0.2 0.1"},
        NEW,
        {},
    ),
    "a list of classes": (
        "cat/1=cat dog/2=dog",
        {"classes.txt": "1 dog\n2 cat\n", "README.txt": "See 1 and 2."},
        NEW,
        {},
    ),
    "JSON lines": (
        "train/1=cat train/2=dog",
        {
            "train/metadata.jsonl": lines(
                {"file_name": "1.jpg", "labels": ["cat"]}, {"labels": "dog", "file_name": "2.jpg"}
            )
        },
        NEW,
        {},
    ),
    "a workbook": (
        "007=cat 8=dog",
        {"t.xlsx": workbook(Notes=[["Hello"]], Photos=[["Mine"], [], ["ID", "Class"], [7, "cat"], [8.0, "dog"]])},
        NEW,
        {},
    ),
    "decomposed accents": (
        "e\u0301=K\xe4fer b=K\xe4fer c=x",
        {"t.csv": "id,label\n\xe9,Ka\u0308fer\nb,K\xe4fer\nc,x"},
        NEW,
        {},
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_layout(name):
    photos, tables, classes, answers = LAYOUTS[name]
    wanted = dict(photo.split("=") for photo in photos.split())
    contents = {f"d/{path}.jpg": b"x" for path in wanted}
    contents |= {f"d/{path}": data if isinstance(data, bytes) else data.encode() for path, data in tables.items()}
    in_order = sorted(wanted, key=lambda path: f"{path}.jpg")
    check(in_memory(contents), classes, answers, [wanted[p].replace("+", " ") for p in in_order if wanted[p] != "-"])


PLACES = ["beach", "church indoor", "church outdoor", "library indoor", "library outdoor"]


@pytest.mark.parametrize(
    ("name", "classes", "answers", "expected"),
    [
        ("kaggle-sample-submission", TWENTY, {}, ["dog", "bird"]),
        ("kaggle-breed", NEW, {"label_column": "breed"}, ["beagle", "pug"]),
        ("id-and-fname", TWENTY, {}, ["dog", "bird", "cat"]),
        ("open-images", TWENTY, {}, ["cat", "dog"]),
        ("split-folders", NEW, {}, ["cat", "dog", "cat", "dog"]),
        ("tiny-imagenet", NEW, {}, ["goldfish", "Egyptian cat", "goldfish", "Egyptian cat"]),
        ("places-subfolders", NEW, {"folder_level": "2-3"}, PLACES),
        ("cub-masks", NEW, {"subfolder": "images"}, ["001.Gull", "002.Tern"]),
        ("imagenet-v2", TWENTY, {"imagenet_indices": True}, ["fish", "fish", "bird", "cat"]),
        ("zip-macos.zip", NEW, {}, ["Käfer", "Vögel"]),
    ],
)
def test_miniatures_of_published_data_sets(test_data, name, classes, answers, expected):
    check(on_disk([test_data / "awkward-imports" / name]), classes, answers, expected)


def folders(*names):
    return in_memory({f"{name}/1.jpg": b"x" for name in names})


def test_a_guessed_member_is_shown_and_used_only_once_accepted():
    plan = plan_of(folders("cat", "mouse"), NEW)
    assert plan.mapping.members == ((), ())
    assert plan_summaries.summary(plan)["guesses"][1]["members"] == "mouse, computer mouse"
    assert list(map(len, plan_of(folders("cat", "mouse"), NEW, accepted_members=["Cat"]).mapping.members)) == [5, 0]


def test_a_mapped_name_is_shown_and_can_be_changed():
    (mapped,) = plan_summaries.summary(plan_of(folders("dog", "kite"), TWENTY))["mapped"]
    assert (mapped["label"], mapped["to"]) == ("kite", "bird")
    changed = plan_of(folders("dog", "kite", "puppy"), TWENTY, classes_for={"Kite": "", "puppy": "dog"})
    assert labels_of(changed) == {"dog/1.jpg": "dog", "puppy/1.jpg": "dog"}


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"table": "u.csv"}, "Choose one of t.csv"),
        ({"label_column": "kind"}, "The columns are: file, label"),
        ({"file_column": "kind"}, "The columns are: file, label"),
        ({"subfolder": "fox"}, "No photo lies in"),
        ({"folder_level": "top"}, "no folder level"),
        ({"accepted_members": ["fox"]}, "no class “fox”"),
    ],
)
def test_a_mistyped_choice_is_refused(choices, message):
    files = in_memory({"cat/a.jpg": b"x", "dog/b.jpg": b"x", "t.csv": b"file,label\na,cat"})
    with pytest.raises(LaconicError, match=message):
        plan_of(files, NEW, **choices)
