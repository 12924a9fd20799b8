import hypothesis
import numpy as np
import pytest
from raw_files import mrd_xml, readout, write_mrd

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


@pytest.fixture(scope="session")
def raw_file(slab, tmp_path_factory):
    """A fully sampled slice with four coils, as ISMRMRD."""
    kspace = cs.simulate(slab.data[2], np.ones(slab.shape[1:]), coils=4).data
    xml = mrd_xml((84, 96, 1), (84, 96, 1), (168, 192, 5), (168, 192, 5), (48, 0))
    rows = [readout(kspace[:, y], y=y) for y in range(96)]
    return write_mrd(tmp_path_factory.mktemp("raw") / "raw.h5", xml, rows)
