"""The one guard that every zip passes before anything in it is unpacked: scans, workbooks and projects."""

from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from medclust_gui.jobs.errors import UserError


def check_zip(archive: ZipFile, most_bytes: int) -> None:
    """Raise a UserError with the cause, for the caller to put after the file's name."""
    members = archive.infolist()
    unpacked = sum(member.file_size for member in members)
    if unpacked > most_bytes:
        raise UserError(f"it unpacks to {unpacked / 2**20:,.0f} MB, past the limit of {most_bytes / 2**20:,.0f} MB.")
    if any(member.flag_bits & 1 for member in members):  # APPNOTE 4.4.4
        raise UserError("it is protected by a password. Save or unpack it without one.")
    # The other methods have no bound on what a single read may expand to.
    if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in members):
        raise UserError("it is packed by a method other than Deflate. Save or unpack it another way.")
