"""One adapter per kind of data, joining its reader, its analysis and its exports."""
