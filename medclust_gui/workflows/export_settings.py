"""What goes into an export, beyond what every export holds."""

from dataclasses import dataclass

from medclust_gui.jobs.settings import Settings, setting

PATH_METAVARS = ("FILE", "PATH", "PROJECT", "DIR")  # what marks a setting as naming a file or folder


@dataclass(frozen=True)
class ExportSettings(Settings):
    report: bool = setting(False, "PDF report", "Write report.pdf.")
    plots: bool = setting(False, "Plots", "Write each plot of the report to plots/ as PNG and SVG.")
    xlsx: bool = setting(False, "Excel workbook", "Write the tables to tables.xlsx as well as to CSV.")
    anonymous: bool = setting(False, "Leave out identity", "Keep the patient's name, ID and dates out of every file.")
