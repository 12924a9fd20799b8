name: napari-cosparse
display_name: napari-cosparse
visibility: public
categories: [Image Processing, IO]
contributions:
  commands:
    - id: napari-cosparse.undersample
      title: Undersample an image's k-space
      python_name: napari_cosparse.gui.docks.undersample:UndersampleDock
    - id: napari-cosparse.reconstruct
      title: Reconstruct an undersampled scan
      python_name: napari_cosparse.gui.docks.reconstruct:ReconstructDock
    - id: napari-cosparse.compare
      title: Compare reconstructions
      python_name: napari_cosparse.gui.docks.compare:CompareDock
    - id: napari-cosparse.restore
      title: Denoise, inpaint or deblur an image
      python_name: napari_cosparse.gui.docks.restore:RestoreDock
    - id: napari-cosparse.learn
      title: Learn filters from examples
      python_name: napari_cosparse.gui.docks.learn:LearnDock
    - id: napari-cosparse.get_reader
      title: Read an image, mask or scan
      python_name: napari_cosparse.gui.hooks:get_reader
    - id: napari-cosparse.write_layer
      title: Save a layer with its geometry
      python_name: napari_cosparse.gui.hooks:write_layer
    - id: napari-cosparse.head
      title: Head phantom
      python_name: napari_cosparse.gui.hooks:head
    - id: napari-cosparse.undersampled_head
      title: Undersampled head phantom
      python_name: napari_cosparse.gui.hooks:undersampled_head
    - id: napari-cosparse.epi
      title: Echo-planar brain scan
      python_name: napari_cosparse.gui.hooks:epi
  widgets:
    - command: napari-cosparse.undersample
      display_name: Undersample
    - command: napari-cosparse.reconstruct
      display_name: Reconstruct
    - command: napari-cosparse.compare
      display_name: Compare
    - command: napari-cosparse.restore
      display_name: Restore
    - command: napari-cosparse.learn
      display_name: Learn filters
  readers:
    - command: napari-cosparse.get_reader
      accepts_directories: true
      filename_patterns:
        ["*.nii", "*.nii.gz", "*.tif", "*.tiff", "*.npy", "*.npz", "*.mat", "*.cfl", "*.hdr",
         "*.h5", "*.hdf5", "*.mrd", "*.dcm", "*.ima", "*.png", "*.zarr", "*.filters"]
  writers:
    - command: napari-cosparse.write_layer
      display_name: Image with geometry
      layer_types: [image]
      filename_extensions: [.nii.gz, .nii, .tif, .tiff, .npy, .npz, .mat, .cfl, .png, .filters]
    - command: napari-cosparse.write_layer
      display_name: Mask
      layer_types: [labels]
      filename_extensions: [.npy, .npz, .nii.gz, .nii, .tif, .tiff, .mat, .cfl, .png]
  sample_data:
    - command: napari-cosparse.head
      key: head
      display_name: Head phantom
    - command: napari-cosparse.undersampled_head
      key: undersampled_head
      display_name: Head phantom, undersampled (simulated scan)
    - command: napari-cosparse.epi
      key: epi
      display_name: Echo-planar brain scan (NiBabel)
