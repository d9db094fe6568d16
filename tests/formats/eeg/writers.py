"""The same three channels in each vendor's format, written from the formats' descriptions."""

import struct

import mne
import numpy as np
from scipy.io import savemat

from tests.eeg.builders import noise

LABELS = ["C3", "C4", "Cz"]
SAMPLES = (noise(3, 10, 200) * 10).round() / 10


def write_fif(folder):
    raw = mne.io.RawArray(SAMPLES * 1e-6, mne.create_info(LABELS, 200, "eeg"), first_samp=400, verbose="error")
    raw.set_annotations(mne.Annotations([2.0], [0.5], ["mark"]))
    raw.save(folder / "a.fif", verbose="error")
    return folder / "a.fif"


def write_brainvision(folder):
    (folder / "a.eeg").write_bytes((SAMPLES.T * 10).round().astype("<i2").tobytes())
    (folder / "a.vmrk").write_text(
        "Brain Vision Data Exchange Marker File, Version 1.0\n[Marker Infos]\n"
        "Mk1=New Segment,,1,1,0,20210304050607000000\nMk2=Comment,mark,401,100,0\nMk3=New Segment,,1201,1,0\n"
    )
    (folder / "a.vhdr").write_text(
        "Brain Vision Data Exchange Header File Version 1.0\n[Common Infos]\nDataFile=a.eeg\nMarkerFile=a.vmrk\n"
        "DataFormat=BINARY\nDataOrientation=MULTIPLEXED\nNumberOfChannels=3\nSamplingInterval=5000\n"
        "[Binary Infos]\nBinaryFormat=INT_16\n[Channel Infos]\nCh1=C3,,0.1,uV\nCh2=C4,,0.1,uV\nCh3=Cz,,0.1,uV\n"
    )
    return folder / "a.vhdr"


def write_eeglab(folder, **changes):
    (folder / "a.fdt").write_bytes(SAMPLES.T.astype("<f4").tobytes())
    fields = {"nbchan": 3, "pnts": 2000, "trials": 1, "srate": 200.0, "xmin": 0.0, "xmax": 9.995, "data": "a.fdt"}
    fields["chanlocs"] = np.rec.fromarrays([LABELS], names=["labels"])
    fields["event"] = np.rec.fromarrays([["mark"], [401.0], [100.0]], names=["type", "latency", "duration"])
    savemat(folder / "a.set", fields | changes)
    return folder / "a.set"


def write_nihon_kohden(folder, starts=("210304050607",), case=str):
    """One control block that points to a waveform block for each start. The last column holds the marks."""
    data = bytearray(0x17FE)
    data[:16] = data[0x81:0x91] = b"EEG-1100A V01.00"
    data[0x91:0x96], data[0x411] = b"\1\0\4\0\0", len(starts)
    for number, (start, part) in enumerate(zip(starts, np.split(SAMPLES.T, len(starts)), strict=True)):
        struct.pack_into("<I", data, 0x412 + 20 * number, len(data))
        data += struct.pack("<B19x6sHI6xB" + "B9x" * 3, 1, bytes.fromhex(start), 200, len(part) // 20, 3, 4, 5, 17)
        data += (np.column_stack([part * 65536 / 6400, np.zeros(len(part))]).round() + 0x8000).astype("<u2").tobytes()
    (folder / case("a.EEG")).write_bytes(data)
    return folder / case("a.EEG")


def write_nihon_kohden_log(path, text, second):
    log = bytearray(0x600)
    log[:16] = log[0x401:0x411] = b"EEG-1100A V01.00"
    log[0x91:0x96], log[0x412], log[0x414:0x42E] = b"\1\0\4\0\0", 1, text.ljust(20, b"\0") + b"%06d" % second
    path.write_bytes(log)


def write_persyst(folder):
    (folder / "a.dat").write_bytes((SAMPLES.T * 10).round().astype("<i2").tobytes())
    (folder / "a.lay").write_text(
        "[FileInfo]\nFile=a.dat\nFileType=Interleaved\nSamplingRate=200\nHeaderLength=0\nCalibration=0.1\n"
        "WaveformCount=3\nDataType=0\n[Patient]\nSex=\nHand=\nBirthDate=01/01/70\nTestDate=2021.03.04\n"
        "TestTime=05:06:07\n[ChannelMap]\nC3-Ref=1\nC4-Ref=2\nCz-Ref=3\n[Comments]\n2.0,0.5,0,65543,mark\n"
    )
    return folder / "a.lay"


def write_gdf(folder, units=(b"uV", b"mV", b"\xb5V"), ranges=(3276.8, 3.2768, 3276.8)):
    """Version 1.25, in records of one second."""
    head = struct.pack("<8s160s16sq44xq2II", b"GDF 1.25", b"X X", b"2021030405060700", 1024, 10, 1, 1, 3)
    head += b"".join(label.encode().ljust(16) for label in LABELS) + bytes(240)
    head += b"".join(unit.ljust(8) for unit in units) + struct.pack("<6d", *np.negative(ranges), *ranges)
    head += struct.pack("<6q240s6i96x", *[-32768] * 3, *[32768] * 3, b" " * 240, *[200] * 3, *[3] * 3)
    records = (SAMPLES * 10).round().astype("<i2").reshape(3, 10, 200).transpose(1, 0, 2)
    events = struct.pack("<BHxIIHHI", 3, 200, 1, 401, 7, 0, 100)
    (folder / "a.gdf").write_bytes(head + records.tobytes() + events)
    return folder / "a.gdf"


def write_neuroscan(folder):
    head = bytearray(900 + 3 * 75)
    head[:11], head[225:233], head[235:243] = b"Version 3.0", b"03/24/21", b"05:06:07"
    samples = (SAMPLES.T * 10).round().astype("<i2").tobytes()
    for offset, form, value in ((370, "H", 3), (376, "H", 200), (864, "i", 2000), (886, "i", len(head) + len(samples))):
        struct.pack_into(f"<{form}", head, offset, value)
    for at, label in enumerate(LABELS):
        struct.pack_into("<10s9x2f32xf8xf", head, 900 + 75 * at, label.encode(), at + 1, at**2, 204.8, 0.1)
    (folder / "a.cnt").write_bytes(head + samples + struct.pack("<Bll", 2, 0, 0))
    return folder / "a.cnt"
