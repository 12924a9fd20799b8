"""Reading and writing files, behind ``files.read`` and ``files.write``."""
