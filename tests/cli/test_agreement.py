import json

import pytest
from click.testing import CliRunner

from laconic.cli import main

HEADER = "subj,Session,trial,rt,object_response,category,condition,imagename"


def trial_file(folder, observer, marks, condition="0", separator=","):
    """One trial for each mark: 1 is right, 0 wrong, and - unanswered."""
    answers = {"1": "cat", "0": "dog", "-": "na"}
    rows = [HEADER.split(",")] + [
        [observer, "1", str(i), "NaN", answers[mark], "cat", condition, f"{i:04}_x_{observer}_n0212_{i}.png"]
        for i, mark in enumerate(marks)
    ]
    path = folder / f"{observer}-{len(list(folder.iterdir()))}.csv"
    path.write_text("".join(separator.join(row) + "\n" for row in rows))
    return path


def run(*arguments):
    return CliRunner().invoke(main, ["agreement", *map(str, arguments)])


def as_json(*files):
    result = run(*files, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize("name", ["silhouette", "low-pass"])
def test_matches_model_vs_human(test_data, name):
    folder = test_data / "human-trials"
    conditions = json.loads((folder / "expected.json").read_text())["datasets"][name]["conditions"]
    found = as_json(*(folder / name).glob("*.csv"))
    assert {(pair["a"], pair["b"], pair["condition"]): pair["value"] for pair in found["kappa"]} == pytest.approx(
        {
            (pair["a"], pair["b"], condition): pair["error-consistency"]
            for condition, expected in conditions.items()
            for pair in expected["pairs"]
        }
    )
    counts = [expected["observers"] for expected in conditions.values()]
    assert found["accuracy"] == pytest.approx(
        {who: sum(c[who]["correct"] for c in counts) / sum(c[who]["n"] for c in counts) for who in counts[0]}
    )


@pytest.mark.parametrize(
    ("a", "b", "value"),
    [
        ("1111", "1111", None),
        ("0000", "--00", None),
        ("1111", "1100", 0),
        ("1111", "0000", 0),
        ("1100", "0011", -1),
        ("1100", "11--", 1),
        ("1110", "1100", 0.5),
        ("110011", "1100", 1),
    ],
)
def test_kappa_is_over_the_images_that_both_saw(tmp_path, a, b, value):
    found = as_json(trial_file(tmp_path, "a", a), trial_file(tmp_path, "b", b, condition="NaN"))
    assert found["kappa"] == [{"a": "a", "b": "b", "condition": "all", "value": value}]
    assert found["accuracy"]["a"] == a.count("1") / len(a)


def test_conditions_match_however_they_are_spelt(tmp_path):
    spellings = [("a", "0.5"), ("b", "0,50"), ("a", "10"), ("b", "10.0"), ("a", "Sketch"), ("b", "sketch")]
    found = as_json(*(trial_file(tmp_path, who, "10", condition, ";") for who, condition in spellings))
    assert [pair["condition"] for pair in found["kappa"]] == ["0.5", "10", "sketch"]


def test_a_missing_condition_among_several_is_named(tmp_path):
    result = run(*(trial_file(tmp_path, who, "10", c) for who, c in [("a", "1"), ("a", "2"), ("b", "NaN")]))
    assert result.exit_code == 1
    assert "b-2.csv: line 2 has no condition" in result.output


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "there are no trials"),
        (HEADER + "\na,1,1,NaN,cat,,0,x.png", "line 2 has no category"),
        (HEADER + "\na,1,1,NaN,,cat,0,x.png", "object_response is empty"),
        (HEADER.replace("category", "class"), "category"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    (tmp_path / "bad.csv").write_text(text)
    result = run(tmp_path / "bad.csv")
    assert result.exit_code == 1
    assert "bad.csv" in result.output and message in result.output


def test_tables_say_what_is_undefined(tmp_path):
    first, second = trial_file(tmp_path, "a", "111"), trial_file(tmp_path, "b", "111")
    assert "undefined" in run(first, second).output
    assert "too few" in run(first).output and "there is no κ" in run(first).output


def test_an_answer_that_is_no_category_is_pointed_out(tmp_path):
    assert run(trial_file(tmp_path, "a", "10-")).stderr.endswith("count as wrong: 'dog'\n")
    assert not run(trial_file(tmp_path, "a", "1-")).stderr
