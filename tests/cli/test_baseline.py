from click.testing import CliRunner

from laconic.cli import main
from tests.photo_files import as_folder, idx_pair, picture


def baseline(name, train, test):
    return CliRunner().invoke(main, ["baseline", name, "--train", str(train), "--test", str(test)])


def test_mean_image_has_the_published_accuracy_on_mnist(test_data):
    result = baseline("mean-image", *(test_data / f"mnist/{part}-images-idx3-ubyte.gz" for part in ("train", "t10k")))
    assert result.output == "mean-image: 82.03% (8,203 of 10,000 right, fitted on 60,000 images)\n"


def test_class_folders_match_in_any_spelling_and_strays_are_named(tmp_path):
    photos = {"cat/1.png": picture(1), "polar bear/2.png": picture(2), "cat/bad.png": b"?", "stray.png": picture(3)}
    test = {"Cat/1.png": picture(1), "Cat/2.png": picture(2), "Polar_Bear/2.png": picture(2)}
    result = baseline("nearest-neighbour", as_folder(tmp_path / "train", photos), as_folder(tmp_path / "test", test))
    assert "66.67% (2 of 3 right, fitted on 2 images)" in result.stdout
    assert "3 of the 3 test images are also training images" in result.stdout
    assert "train/cat/bad.png" in result.stderr
    assert "train/stray.png: not in a class folder" in result.stderr


def test_a_tie_is_not_correct(tmp_path):
    twins = as_folder(tmp_path, {"cat/1.png": picture(1), "dog/1.png": picture(1)})
    assert ": 0.00%" in baseline("mean-image", twins, twins).stdout


def test_a_test_class_without_training_photos_is_refused(tmp_path):
    train = as_folder(tmp_path / "train", {"cat/1.png": picture(1), "dog/2.png": picture(2)})
    result = baseline("mean-image", train, as_folder(tmp_path / "test", {"fox/1.png": picture(3)}))
    assert result.exit_code == 1
    assert "no training photo of fox" in result.stderr


def test_idx_images_without_labels_are_refused(tmp_path):
    images = as_folder(tmp_path, idx_pair([0, 1])) / "t10k-images-idx3-ubyte"
    (tmp_path / "t10k-labels-idx1-ubyte").unlink()
    assert "no labels file beside it" in baseline("mean-image", images, images).stderr
