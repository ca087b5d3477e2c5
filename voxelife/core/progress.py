"""Progress reports from long loops. They are defined in the exporters, which report too."""

from voxelife_exporters.runtime.progress import Advance, listening, task, track

__all__ = ["Advance", "listening", "task", "track"]
