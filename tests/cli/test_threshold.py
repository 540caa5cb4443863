import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from laconic.cli import main


def run(*arguments):
    return CliRunner().invoke(main, ["threshold", *map(str, arguments)])


def write(path, conditions=(1, 2, 4, 8, 16), accuracies=(0.25, 0.3, 0.6, 0.9, 0.95), observers=("ann",)):
    lines = ["subj,object_response,category,condition,imagename"]
    for observer in observers:
        for condition, accuracy in zip(conditions, accuracies, strict=True):
            for n in range(100):
                answer = n % 4 if n < 100 * accuracy else (n + 1) % 4
                lines.append(f"{observer},class{answer},class{n % 4},{condition},{condition}x{n}.png")
    path.write_text("\n".join(lines))
    return path


@pytest.fixture
def low_pass(test_data):
    return sorted((test_data / "human-trials" / "low-pass").glob("*.csv"))


def test_real_trials_of_a_falling_curve(low_pass):
    result = run(*low_pass, "--json")
    found = json.loads(result.stdout)
    assert found["threshold"] == pytest.approx(7.62, abs=0.01)
    assert 6.6 < found["low"] < found["threshold"] < found["high"] < 8.6
    assert (found["direction"], found["classes"], found["interval_over"]) == ("falling", 16, ["images"])
    assert "Condition 0 has no log" in result.stderr


def test_psignifit_agrees(low_pass):
    psignifit = pytest.importorskip("psignifit")
    trials = pd.concat(pd.read_csv(file) for file in low_pass).query("condition > 0")
    counts = (trials["object_response"] == trials["category"]).groupby(trials["condition"]).agg(["sum", "size"])
    data = np.column_stack([-np.log(counts.index), counts])
    # With no overdispersion, its model is ours.
    theirs = psignifit.psignifit(data, experiment_type="16AFC", sigmoid="logistic", fixed_parameters={"eta": 0})
    ours = json.loads(run(*low_pass, "--json").stdout)
    assert ours["threshold"] == pytest.approx(np.exp(-theirs.parameter_estimate["threshold"]), rel=0.02)
    limits = np.exp(-np.array(theirs.confidence_intervals["threshold"]["0.95"]))
    assert [ours["high"], ours["low"]] == pytest.approx(limits, rel=0.05)


def test_a_rising_curve_and_its_mirror_image(tmp_path):
    rising = json.loads(run(write(tmp_path / "a.csv"), "--json").stdout)
    falling = json.loads(run(write(tmp_path / "b.csv", (16, 8, 4, 2, 1)), "--json").stdout)
    assert rising["threshold"] == pytest.approx(4, rel=0.05)
    assert (falling["low"], falling["threshold"]) == pytest.approx(
        (16 / rising["high"], 16 / rising["threshold"]), 0.02
    )
    assert (rising["direction"], falling["direction"]) == ("rising", "falling")


def test_a_falling_curve_that_never_gets_halfway_is_a_lower_bound(tmp_path):
    assert "at least 16" in run(write(tmp_path / "a.csv", accuracies=(1, 1, 0.99, 0.95, 0.85))).stdout


def test_machines_are_not_pooled_with_people(tmp_path):
    people = write(tmp_path / "a.csv", observers=[f"subject-0{n}" for n in range(5)])
    machine = write(tmp_path / "b.csv", accuracies=(0.25, 0.25, 0.3, 0.6, 0.9), observers=["resnet50"])
    found = json.loads(run(people, machine, "--json").stdout)
    assert (found["observers"], found["interval_over"]) == (5, ["observers", "images"])
    assert found["others"]["resnet50"]["threshold"] == pytest.approx(2 * found["threshold"], rel=0.1)


def test_a_prefix_is_dropped_when_asked(tmp_path):
    file = write(tmp_path / "a.csv", ("c01", "c02", "c04", "c08", "c16"))
    assert "--prefix" in run(file).stderr
    assert json.loads(run(file, "--prefix", "c", "--json").stdout)["threshold"] == pytest.approx(4, rel=0.05)


@pytest.mark.parametrize(
    ("conditions", "message"), [((0, 1, 1, 2, 2), "needs 3 conditions"), ((-2, -1, 1, 2, 3), "these have none: “-2”")]
)
def test_conditions_that_cannot_be_fitted_are_named(tmp_path, conditions, message):
    result = run(write(tmp_path / "a.csv", conditions))
    assert result.exit_code == 1
    assert message in result.stderr
