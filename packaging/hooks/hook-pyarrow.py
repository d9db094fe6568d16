"""Replaces PyInstaller's hook, which also takes Arrow's headers and its clients for networks and cloud storage."""

from PyInstaller.utils.hooks import collect_delvewheel_libs_directory

hiddenimports = ["pyarrow.pandas_compat", "pyarrow.vendored.version", "pyarrow._compute_docstrings"]
excludedimports = ["pyarrow.flight", "pyarrow.fs", "pyarrow.dataset", "pyarrow.parquet", "pyarrow.acero"]
datas, binaries = collect_delvewheel_libs_directory("pyarrow")
