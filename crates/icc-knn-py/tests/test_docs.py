"""The Python in the docs runs, and does what they say."""

import io
import json
import re
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest


def python_blocks(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))


def test_the_packages_description_stands_alone(root, python):
    page = root / "crates/icc-knn-py/README.md"
    links = re.findall(r"\]\((.*?)\)", page.read_text("utf-8"))
    assert links
    assert all(link.startswith("https://") for link in links)
    outcome = python("-c", python_blocks(page))
    assert outcome.returncode == 0, outcome.stderr


def test_the_guides_examples_run(root, tmp_path, python, monkeypatch):
    (tmp_path / "penguins.csv").write_bytes((root / "fixtures/penguins.csv").read_bytes())
    monkeypatch.chdir(tmp_path)
    outcome = python("-c", python_blocks(root / "docs/python.md"))
    assert outcome.returncode == 0, outcome.stderr
    assert (tmp_path / "penguins.html").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="the example is for a POSIX shell")
def test_the_worked_example_runs(root, tmp_path, python, monkeypatch):
    (tmp_path / "fixtures").symlink_to(root / "fixtures")
    monkeypatch.chdir(tmp_path)
    page = root / "docs/example.md"
    printed, variables = {}, ""
    for line in re.findall(r"^\$ (.*)", page.read_text("utf-8"), re.M):
        words = re.sub("^icc-knn", f"{shlex.quote(sys.executable)} -m icc_knn", line)
        printed[line] = subprocess.check_output(variables + words, shell=True, text=True)
        if re.match(r"\w+=", line):
            variables += f"{line}\n"
    answer = pd.read_csv(io.StringIO(printed["icc-knn classify card.model applicant.csv --quiet"]))
    assert list(answer["prediction"]) == ["bad"]

    outcome = python("-c", python_blocks(page))
    label, *shares = re.findall(r"[^][\s]+", outcome.stdout)
    assert label == answer["prediction"][0], outcome.stderr
    expected = answer.filter(like="membership_").iloc[0]
    np.testing.assert_allclose([float(share) for share in shares], expected, atol=2e-6)


@pytest.mark.parametrize(
    "options",
    ["", "--pca 3", "--threshold Chinstrap=0.01", "--preset paper", "--preset paper --pca 3", None],
)
def test_numpy_predicts_from_inspect_alone(command, root, tmp_path, options):
    rows = pd.read_csv(root / "fixtures/penguins.csv")
    if options is None:
        (tmp_path / "the.model").write_bytes(
            (root / "fixtures/format-1/classifier.model").read_bytes()
        )
    else:
        # A heavy tail, a tick box, and categories that are numbers or too many for indicators.
        rows.loc[0, "body_mass_g"] *= 100
        rows["tagged"] = np.where(rows["bill_length_mm"] > 45, "X", None)
        rows["nest"] = [f"{at % 80:03}" for at in range(len(rows))]
        rows.to_csv(tmp_path / "train.csv", index=False)
        command("train", "train.csv", "-o", "the.model", "--label", "species", *options.split())
        rows.loc[::4, "nest"] = rows["nest"][::4].str[1:]
    rows.loc[::5, "island"] = rows["island"][::5].str.upper()
    rows.loc[1::7, "island"] = "Elsewhere"
    rows.loc[2::9, ["island", "year"]] = None
    rows.loc[4::11, "bill_depth_mm"] = 40
    rows.to_csv(tmp_path / "new.csv", index=False)
    model = json.loads(command("inspect", "the.model", "--json"))
    expected = pd.read_csv(io.StringIO(command("classify", "the.model", "new.csv")))

    recipe = {}
    exec(python_blocks(root / "docs/model-format.md"), recipe)
    answers = [recipe["classify"](model, row) for row in json.loads(rows.to_json(orient="records"))]
    classes, memberships = zip(*answers, strict=True)
    np.testing.assert_allclose(memberships, expected.filter(like="membership_"), atol=3e-4)
    assert list(classes) == list(expected["prediction"])
