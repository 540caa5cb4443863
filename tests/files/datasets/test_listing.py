import gzip
import io
import os
import tarfile
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from laconic.core.errors import LaconicError
from laconic.core.source import load_source
from laconic.files.datasets import File, Skipped, files, find_photos, on_disk, with_idx_labels
from tests.photo_files import as_folder, find, idx_pair, picture, tarred, zipped

PHOTOS = {"cat/1.png": picture(1), "cat/2.JPEG": picture(2), "dog/1.png": picture(3)}
CLUTTER = {"__MACOSX/cat/._1.png": b"x", "cat/._1.png": b"x", ".DS_Store": b"x", "dog/Thumbs.db": b"x"}
VALIDATION = {f"val/ILSVRC2012_val_0000000{n}.JPEG": picture(n) for n in (1, 3)}


def labels(listing):
    return [photo.label or photo.folder for photo in listing.photos]


@pytest.mark.parametrize(
    "contents",
    [
        PHOTOS | CLUTTER,
        {"all.zip": zipped(PHOTOS | CLUTTER)},
        {"all.ZIP": zipped({name.replace("/", "\\"): data for name, data in PHOTOS.items()})},
        {"all.tar.gz": tarred({f"./{name}": data for name, data in (PHOTOS | CLUTTER).items()})},
        {"all.zip": zipped({"inner.tar": tarred(PHOTOS, "w")})},
        {"cat.tar": tarred({"1.png": picture(1), "2.png": picture(2)}), "dog.zip": zipped({"1.png": picture(3)})},
    ],
    ids=["loose", "zip", "windows zip", "tar", "nested", "an archive a class"],
)
def test_class_folders_in_any_container(tmp_path, contents):
    listing = find_photos(on_disk([as_folder(tmp_path, contents)]))
    assert (labels(listing), listing.skipped) == (["cat", "cat", "dog"], [])
    pixels = [load().tobytes() for _, load in listing.read(listing.photos)]
    assert pixels == [load_source(io.BytesIO(data)).tobytes() for data in PHOTOS.values()]


def test_only_the_wanted_photos_are_opened():
    opened = []
    names = [f"cat/{n}.png" for n in range(5)]
    listing = find_photos([File(name, 1, lambda name=name: opened.append(name) or io.BytesIO()) for name in names])
    list(listing.read(listing.photos[3:4]))
    assert opened == ["cat/3.png"]


def test_linked_folders_are_followed_but_not_round_a_loop(tmp_path):
    as_folder(tmp_path / "store", PHOTOS)
    (chosen := tmp_path / "chosen").mkdir()
    (chosen / "puppy").symlink_to(tmp_path / "store/dog")
    (chosen / "loop").symlink_to(chosen)
    (chosen / "gone.jpg").symlink_to(tmp_path / "nothing")
    listing = find_photos(on_disk([chosen]))
    assert labels(listing) == ["puppy"]
    assert listing.skipped == [Skipped("chosen/gone.jpg", "cannot be read: No such file or directory", True)]


@pytest.mark.parametrize("written", ["a.png", "A.PNG", "a", "./flat/a.png", r"C:\Users\me\flat\a.png"])
def test_a_table_gives_labels_and_credits(written):
    table = f"Filename;Class;Author;License\n{written};cat;Ann;CC0\nlost.png;dog\n"
    listing = find({"flat/a.png": picture(1), "labels.csv": table.encode()})
    (photo,) = listing.photos
    assert (photo.label, photo.author, photo.licence) == ("cat", "Ann", "CC0")
    assert listing.skipped == [Skipped("“lost.png” on line 3 of labels.csv", "this row has no file")]


def test_a_row_that_fits_two_files_labels_neither():
    listing = find(PHOTOS | {"labels.csv": b"file,label\n1.png,fox\n2,cat\n"})
    assert [photo.label for photo in listing.photos] == ["", "cat", ""]
    assert "fits both cat/1.png and dog/1.png" in listing.skipped[0].reason


def test_two_labels_for_one_file_are_a_problem():
    (photo,) = find({"a.png": picture(1), "labels.csv": b"file,label\na,cat\na,dog\n"}).photos
    assert photo.problem == "labelled “cat”, but “dog” on line 3 of labels.csv"


def test_a_broken_table_stops_everything_but_another_kind_of_table_does_not():
    with pytest.raises(LaconicError, match=r"labels.csv: line 2 has more cells"):
        find(PHOTOS | {"labels.csv": b"file,label\na,b,c\n"})
    assert len(find(PHOTOS | {"budget.csv": b"item,cost\n", "README.txt": b"caf\xe9"}).skipped) == 2
    assert len(find(PHOTOS | {"costs.csv": b"what,cost\na,1\nb,2\nc,1,000\n"}).skipped) == 1
    assert len(find(PHOTOS | {"labels.csv": b"file,label\na,b,c\n"}, table="none").skipped) == 1


def test_kaggle():
    solution = (
        b"ImageId,PredictionString\nILSVRC2012_val_00000003,n02129165\nILSVRC2012_val_00000002,n01443537 1 1 2 2\n"
        b"ILSVRC2012_val_00000001,n02129604 12 30 410 322 n02129604 1 2 3 4 \n"
    )
    listing = find(VALIDATION | {"LOC_val_solution.csv": solution})
    assert (labels(listing), listing.skipped) == (["n02129604", "n02129165"], [])
    assert labels(find(VALIDATION | {"LOC_sample_submission.csv": solution})) == ["", ""]


def devkit(ground_truth):
    synsets = np.array([[(76, "n02129604")], [(190, "n02129165")]], [("ILSVRC2012_ID", "O"), ("WNID", "O")])
    savemat(meta := io.BytesIO(), {"synsets": synsets})
    return {"data/ILSVRC2012_validation_ground_truth.txt": ground_truth, "data/meta.mat": meta.getvalue()}


def test_the_devkits_ids_go_through_its_own_table():
    listing = find(VALIDATION | {"ILSVRC2012_devkit_t12.tar.gz": tarred(devkit(b"76\r\n76\r\n190\r\n\r\n"))})
    assert labels(listing) == ["n02129604", "n02129165"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({"ILSVRC2012_validation_ground_truth.txt": b"76\n"}, "needs the devkit's meta.mat"),
        (devkit(b"76\n\n190\n"), "line 2 should hold an id"),
        (devkit(b"76\n") | {"data/meta.mat": b"nonsense"}, "meta.mat is damaged"),
    ],
)
def test_the_devkit_is_never_guessed_at(contents, message):
    with pytest.raises(LaconicError, match=message):
        find(VALIDATION | contents)


def test_idx_files_loose_or_zipped(tmp_path):
    pair = idx_pair([7, 2, 1])
    loose = find_photos(on_disk(with_idx_labels([as_folder(tmp_path, pair) / "t10k-images-idx3-ubyte"])))
    packed = find({"mnist.zip": zipped({f"{name}.gz": gzip.compress(data) for name, data in pair.items()})})
    for listing in (loose, packed):
        assert labels(listing) == ["7", "2", "1"]
        ((_, load),) = listing.read(listing.photos[2:])
        assert load().getchannel("R").tobytes() == pair["t10k-images-idx3-ubyte"][-64:]


def test_paths_and_links_in_an_archive_lead_nowhere(tmp_path):
    with tarfile.open(tmp_path / "odd.tar", "w") as archive:
        link = tarfile.TarInfo("cat/link.png")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "private.png")
        archive.addfile(link)
    (tmp_path / "odd.zip").write_bytes(zipped({"../cat/up.png": picture(1)}))
    listing = find_photos(on_disk([tmp_path]))
    assert [photo.name for photo in listing.photos] == [f"{tmp_path.name}/odd.zip/cat/up.png"]
    assert listing.skipped[0].reason == "a link or a device, not a file"
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["odd.tar", "odd.zip"]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_limits_on_an_archive(monkeypatch, pack):
    name = "big.zip" if pack is zipped else "big.tgz"
    monkeypatch.setattr(files, "ALWAYS_ALLOWED_BYTES", 2**20)
    with pytest.raises(LaconicError, match="unpacks to more than 1 MB"):
        find({name: pack({"cat/zeros.png": bytes(2**21)})})
    monkeypatch.setattr(files, "MAX_ARCHIVE_FILES", 2)
    with pytest.raises(LaconicError, match="more than the limit of 2 files"):
        find({name: pack(PHOTOS)})


def test_limits_on_nesting_and_headers():
    contents = PHOTOS
    for _ in range(4):
        contents = {"a.zip": zipped(contents)}
    assert "inside 3 other archives" in find(contents).skipped[0].reason
    assert "damaged" in find({"a.tgz": tarred({"x" * 2**21: b"x"})}).skipped[0].reason


@given(
    st.sampled_from([("a.zip", zipped(PHOTOS)), ("a.tar", tarred(PHOTOS, "w")), ("a.tgz", tarred(PHOTOS))]), st.data()
)
def test_a_damaged_archive_does_not_stop_the_rest(archive, data):
    name, content = archive
    place = data.draw(st.integers(0, len(content) - 1))
    damaged = content[:place] + data.draw(st.sampled_from([b"", b"\xff" + content[place + 1 :]]))
    listing = find({name: damaged, "fox/1.png": picture(9)})
    assert [photo.folder for photo, _ in listing.read(listing.photos)][-1] == "fox"


def test_a_zips_names_are_utf8_or_refused():
    unflagged = zipped({"Vo##gel/1.png": picture(1)})
    assert labels(find({"a.zip": unflagged.replace(b"##", "\u0308".encode())})) == ["V\xf6gel"]
    with pytest.raises(LaconicError, match=r"a\.zip are not UTF-8"):
        find({"a.zip": unflagged.replace(b"##", b"\x94\x94")})


def test_what_should_have_given_photos_is_unreadable():
    skipped = find({"a.zip": zipped({"inner.zip": b"PK", "empty.jpg": b"", "notes.pdf": b"x"})}).skipped
    assert [each.name for each in skipped if each.is_unreadable] == ["a.zip/inner.zip", "a.zip/empty.jpg"]


@pytest.mark.skipif(
    not hasattr(os, "uname") or os.uname().sysname != "Linux", reason="needs pipes and any bytes in names"
)
def test_a_pipe_and_a_folder_that_is_not_utf8_are_named(tmp_path):
    os.mkfifo(as_folder(tmp_path, PHOTOS | {os.fsdecode(b"V\xf6gel/1.png"): picture(4)}) / "cat/pipe.zip")
    listing = find_photos(on_disk([tmp_path]))
    assert [each.reason for each in listing.skipped] == [
        "its folder's name is not UTF-8: rename the folder",
        "a pipe or a device, not a file",
    ]
    assert labels(listing) == ["cat", "cat", "dog"]


def test_a_long_line_and_deep_paths_cost_little_memory():
    deep = {f"{'a/' * 8000}{n}.png": b"x" for n in range(5)}
    archive = zipped(PHOTOS | deep | {"notes.txt": b"a," * 2**22, "t.csv": b"file,label\n1,cat\n"})
    tracemalloc.start()
    listing = find({"a.zip": archive})
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4 * 2**23
    assert (len(listing.photos), sum("limit" in each.reason for each in listing.skipped)) == (3, 6)
