"""The report engine: blocks of text, tables and charts, typeset on A4."""
