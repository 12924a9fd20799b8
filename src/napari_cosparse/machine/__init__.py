"""What jobs run on: threads, memory and the GPU."""
