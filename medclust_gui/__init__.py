"""MedClust: cluster medical data, then judge, name and correct the clusters."""

from medclust_gui.jobs.lazy import lazy_names

__version__ = "0.1.0"

SOFTWARE = f"MedClust {__version__}"
INTENDED_USE = "A second opinion for research, not a medical device."

__getattr__, __dir__, __all__ = lazy_names(
    __name__,
    {
        "CtResult": "workflows.segmenting",
        "Progress": "jobs.progress",
        "Study": "workflows.study",
        "UserError": "jobs.errors",
        "Verdict": "ct.reading.edits",
        "export_study": "figures.case_export",
        "findings_of": "workflows.ct.results",
        "judge": "workflows.ct.decisions",
        "like": "workflows.examples",
        "open_demo": "workflows.opening",
        "open_study": "workflows.opening",
        "read_recording": "formats.eeg.recordings",
        "read_scan": "formats.scans",
        "read_table": "formats.table.reader",
        "save_scheme": "workflows.examples",
        "save_study": "workflows.opening",
        "segment_ct": "workflows.segmenting",
    },
)
