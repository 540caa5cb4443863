from laconic.analysis.terms import NO_ANSWER
from laconic.challenge.scoring import Answer, score


def answers(photos, reductions):
    return [Answer(f"{name}{photo}", "lion", name, f"p{photo}") for photo in range(photos) for name in reductions]


def test_error_is_counted_overall_and_for_each_reduction():
    truth = answers(10, ["crop", "colour"])
    predictions = {answer.id: "lion" for answer in truth} | {"crop0": "wolf", "crop1": NO_ANSWER, "colour0": "wolf"}
    scores = score(truth, predictions)
    assert {name: found["error"] for name, found in scores.items()} == {"overall": 0.15, "crop": 0.2, "colour": 0.1}
    assert all(found["low"] < found["error"] < found["high"] for found in scores.values())


def test_images_of_one_photo_that_fail_together_do_not_narrow_the_interval():
    def width(truth):
        found = score(truth, {answer.id: "lion" if int(answer.photo[1:]) % 2 else "wolf" for answer in truth})
        return found["overall"]["high"] - found["overall"]["low"]

    four_of_each = width(answers(40, ["crop", "colour", "resolution", "combined"]))
    assert four_of_each > 0.95 * width(answers(40, ["crop"]))
    assert four_of_each > 1.7 * width(answers(160, ["crop"]))


def test_too_few_photos_have_no_interval():
    found = score(answers(2, ["crop"]), {"crop0": "lion", "crop1": "wolf"})["overall"]
    assert found == {"error": 0.5, "low": None, "high": None, "wrong": 1, "images": 2}
