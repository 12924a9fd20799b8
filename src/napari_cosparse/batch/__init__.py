"""Many jobs at once, on Dask: batches of files, and studies."""
