import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from laconic.analysis import fixed_images


def answers(observer, marks, first_photo=0, maker="Originals", method="original", person=None, reduction="crop"):
    """One answer for each mark: 1 is right, 0 wrong, and - none."""
    table = pd.DataFrame({"answer": [{"1": "cat", "0": "dog", "-": ""}[mark] for mark in marks]})
    photos = table.index + first_photo
    same = {"observer": observer, "maker": maker, "method": method, "label": "cat", "person": person}
    same["reduction"] = reduction
    return table.assign(photo=photos, image=photos, **same)


def test_a_classifier_is_held_against_the_mean_image_on_the_photos_that_both_have_seen():
    judged = [answers("mean-image", "001111"), answers("begun", "01"), answers("weak", "0111", first_photo=2)]
    table = fixed_images.originals(pd.concat([*judged, answers("People", "000000", person=1)]))
    marks = dict(zip(table["observer"], table["below_mean_image"], strict=True))
    assert marks == {"mean-image": False, "begun": False, "weak": True, "People": None}


def test_kappa_pairs_answers_by_image_and_skips_a_classifier_on_its_own_images():
    made = {"maker": "a", "method": "minimal"}
    judged = [answers("a", "111111", **made), answers("b", "110100", **made), answers("c", "10001", 1, **made)]
    (row,) = fixed_images.kappa(pd.concat(judged)).itertuples()
    assert (row.a, row.b, row.judgements) == ("b", "c", 5)
    assert row.kappa == pytest.approx(cohen_kappa_score(list("10100"), list("10001")))


def test_no_answer_has_a_column_of_its_own():
    table = fixed_images.confusion(answers("a", "110-"), ["cat", "dog"])
    assert dict(zip(table["answer"], table["count"], strict=True)) == {"cat": 2, "dog": 1, "(no answer)": 1}


def test_a_cross_tests_confusions_leave_out_a_classifiers_own_images():
    own, peoples = {"maker": "a", "method": "minimal"}, {"maker": "People", "method": "people"}
    judged = [answers("a", "111", **own), answers("a", "0", **peoples), answers("a", "11")]
    judged += [answers("People", "1", person=1, **own), answers("People", "1", person=1, **peoples)]
    table = fixed_images.confusion(fixed_images.others_minimal_images(pd.concat(judged)), ["cat", "dog"])
    assert table[["observer", "answer", "count"]].to_numpy().tolist() == [["People", "cat", 2], ["a", "dog", 1]]


def test_a_harder_reduction_is_not_taken_for_agreement():
    marks = {"colour": ("111111110", "111111101"), "crop": ("100000000", "010000000")}
    judged = [
        answers(observer, own, first_photo=10 * len(reduction), reduction=reduction)
        for reduction, pair in marks.items()
        for observer, own in zip("ab", pair, strict=True)
    ]
    assert fixed_images.kappa(pd.concat(judged))["kappa"].tolist() == pytest.approx([-1 / 8] * 2)
