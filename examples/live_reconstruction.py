"""Watch a reconstruction from a script, and then use its result."""

import napari

import napari_cosparse as cs

volume = cs.samples.epi()
scan = cs.simulate(volume, cs.radial_mask(volume.shape, spokes=28))
print(scan.summary)

viewer = napari.Viewer()
job = cs.run_live(viewer, cs.reconstruct, scan, effort="best")
result = job.wait()  # the window stays alive meanwhile
print(cs.quality(result.image, scan.reference))

if __name__ == "__main__":
    napari.run()
