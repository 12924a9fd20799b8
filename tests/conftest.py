import hypothesis
import pytest

import napari_cosparse as cs

hypothesis.settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=25, database=None
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def slab():
    """Five slices through the middle of the head phantom."""
    volume = cs.samples.head((48, 96, 84))
    data = volume.data[22:27].copy()
    data.flags.writeable = False
    return cs.Volume(data, "zyx", volume.geometry)


@pytest.fixture(scope="session")
def scan(slab):
    return cs.simulate(slab, spokes=24)
