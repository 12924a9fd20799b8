"""Every setting of every job, declared once for Python, the command line and the docks.

Nothing here imports anything heavy, so that ``cosparse --help`` is instant.
"""
