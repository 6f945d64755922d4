"""The Python in the docs runs, and does what they say."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest


def python_blocks(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))


def test_the_guides_examples_run(root, tmp_path, python, monkeypatch):
    (tmp_path / "penguins.csv").write_bytes((root / "fixtures/penguins.csv").read_bytes())
    monkeypatch.chdir(tmp_path)
    outcome = python("-c", python_blocks(root / "docs/python.md"))
    assert outcome.returncode == 0, outcome.stderr
    assert (tmp_path / "penguins.html").exists()


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("penguins", ["--label", "species"]),
        ("wine", ["--pca", "5"]),
        ("iris", ["--preset", "paper"]),
    ],
)
def test_numpy_predicts_from_inspect_alone(command, root, name, options):
    path = root / f"fixtures/{name}.csv"
    command("train", path, "-o", "the.model", *options)
    model = json.loads(command("inspect", "the.model", "--json"))
    expected = pd.read_csv(io.StringIO(command("classify", "the.model", path)))

    recipe = {}
    exec(python_blocks(root / "docs/model-format.md"), recipe)
    memberships = recipe["memberships"](
        model, json.loads(pd.read_csv(path).to_json(orient="records"))
    )
    np.testing.assert_allclose(memberships, expected.filter(like="membership_"), atol=3e-4)
    assert np.take(model["classes"], memberships.argmax(axis=1)).tolist() == list(
        expected["prediction"]
    )
