"""Reading and writing files: one module a format, behind ``files.read`` and ``files.write``."""
