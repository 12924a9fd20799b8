import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
import scipy.io

import napari_cosparse as cs
from napari_cosparse.cli.entry import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [
        pytest.param(code, id=page.name)
        for page in PAGES
        for code in pattern.findall(page.read_text("utf-8"))
    ]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", blocks("python"))
def test_each_example_gives_an_image(code):
    names = {}
    exec(code, names)
    assert 0.5 < np.abs(np.asarray(names["result"].image)).max() < 1.6


@pytest.mark.parametrize(
    "code", [each for each in blocks("sh") if "\ncosparse " in "\n" + each.values[0]]
)
def test_each_command_succeeds(code, raw_file, slab):
    for name in "scan.h5", "full/a.h5", "subjects/1/a.h5":
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(raw_file, name)
    scipy.io.savemat(
        "brain.mat", {"kData": np.moveaxis(cs.simulate(slab.data[2], coils=4).data, 0, -1)}
    )
    cells = np.random.default_rng(0).poisson(50 * np.stack([slab.data] * 2, 1)).astype(np.uint16)
    cs.write("cells.tif", cs.Volume(cells, "zcyx", slab.geometry))
    for words in (shlex.split(line, comments=True) for line in code.splitlines()):
        assert words[1] == "view" or main(words[1:]) == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings
            ]
