import pytest

from laconic.analysis.answer import in_words, times

NAMES = {"a": "ResNet-50", "b": "ViT-B", "c": "Mean image"}


def row(observer, verdict, factor=None, low=None, high=None, **fields):
    numbers = {"factor": factor, "factor_low": low, "factor_high": high, "people_accuracy": 0.812, "is_bound": False}
    return {"observer": observer, "verdict": verdict, "measure": "bytes", "unit": "bytes"} | numbers | fields


def said(*rows):
    return " ".join(in_words(rows, NAMES))


def test_a_clear_answer_is_one_sentence():
    assert said(row("a", "needs_more", 2.31, 1.68, 3.12), row("b", "needs_more", 12.2, 8, 19)) == (
        "At people’s 81% accuracy, ResNet-50 needs 2.3× their bytes (95% interval 1.7–3.1) and ViT-B 12× (8.0–19)."
    )


def test_it_says_when_the_data_cannot_tell():
    assert "the data can’t tell who needs less" in said(row("a", "cannot_tell", 1.2, 0.8, 1.9))
    assert "can’t tell whether ViT-B needs more or less" in said(
        row("a", "needs_less", 0.5, 0.4, 0.6), row("b", "cannot_tell", 1.2, 0.8, 1.9)
    )
    assert said(row("a", "too_little_data", 1.2)).startswith("It is too early to tell")


def test_it_says_when_a_factor_is_a_bound():
    text = said(row("a", "needs_less", 0.3, 0.2, 0.45, is_bound=True))
    assert "needs at most 0.30× their bytes" in text and "more accurate on the first frame" in text


def test_it_says_when_a_machine_never_gets_as_accurate():
    never = row("c", "never_as_accurate", machine_best_accuracy=0.12, shortfall_low=0.5)
    assert said(never) == "Mean image (at best 12%) never gets as accurate as people (81%)."
    assert said(never | {"shortfall_low": -0.02}).endswith("That gap may be chance.")


@pytest.mark.parametrize(("factor", "text"), [(1.04, "1.04"), (0.97, "0.97"), (0.0312, "0.031"), (1234.5, "1,234")])
def test_a_factor_is_not_rounded_to_nothing(factor, text):
    assert times(factor) == text
