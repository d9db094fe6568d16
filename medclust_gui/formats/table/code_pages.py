"""Finds a text file's encoding with chardet, and asks rather than garble it."""

import io
import re
from itertools import islice

import chardet

from medclust_gui.formats.table.options import ENCODINGS, needing
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.wording import shortened

# The user is asked unless the detector's first choice leads the others by these factors, tuned on generated headers.
LEAD, LEAD_ON_FEW, FEW, FEWEST = 1.4, 5, 5, 2  # the last two count bytes beyond ASCII
WESTERN, LATIN = "cp1252", ("cp1250", "cp1254", "cp1257", "iso8859-2", "mac-roman", "cp850")
SELDOM_USED = ("cp1257", "iso8859-2", "mac-roman", "cp850", "koi8-r", "cp866", "euc-jp")
WEIGHTS = {WESTERN: 1.6, **dict.fromkeys(SELDOM_USED, 0.6)}
EVIDENCE_LINES, JUDGED_WORDS = 2_000, 200
MAX_MISSPELT = 0.2  # of the words, beyond the share in the best reading

_WORD = re.compile(rb"[@-\xff]+")  # letters of any code page, with the second bytes of Asian ones
# Units and typography in Windows' code pages, which tell no language. The same bytes within a word are letters.
_SIGNS = re.compile(
    r"(?<=[a-z])·(?=[a-zA-Z]{1,3}\b)|"
    r"(?<![a-zA-Z\x80-\xff])(µ(?=(g|[lLmMsV]|mol|I?U|kat|Eq)\b)|[°º](?=[CF]?\b|\W|$)|[cdmk]?m[²³]|[RrXx]²|[Nn][º°]"
    r"|[±²³¼½¾×£€§‰ª·–—…]+(?![a-z])|[‘“][ -~]+[’”](?![a-z]))(?![\x80-\xff])|(?<=[ -~])\xa0(?=[0-9(A-Z]|$)"
    r"|(?<=[a-z])[®™](?![a-z\x80-\xff])|(?<=\b[dlDLO])’|(?<=n)’(?=t\b)|(?<=[a-z])’(?=s\b)|(?<=[nN]a)ï(?=ve)"
    r"|(?<=[a-z])–(?=[A-Z][a-z])".encode("cp1252")
)
_LATIN, _OTHER = "a-zA-ZÀ-ɏ", "Ͱ-ԯ\u0590-\u06ff\u0e00-\u0e7f"
# What no language writes: a sign or a capital within a word, two alphabets in one word, or a code without a letter.
_MISSPELT = re.compile(
    rf"[^\W\d_][^\w’´·–—…\u0e31-\u0e4e\u3000-\u30ff\uff00-\uffef -~]+[^\W\d_]|^[€£±×§¶©®™†‡‰ˆ˜¬¦¨¯¸÷¤¥¢]\w\w"
    rf"|[{_LATIN}][{_OTHER}]|[{_OTHER}][{_LATIN}]|\w[²³¹¼½¾µ][a-z]|[a-z]{{2}}[¹³±]$|[a-zß-ÿа-я][À-ÖØ-ÞА-Я]"
    r"|[가-힣][一-鿿]|[一-鿿][가-힣]|[\x80-\x9f\u2500-\u25ff\ue000-\uf8ff\ufffd]"
)
_NAMES = {"big5hkscs": "cp950", "euc_jis_2004": "euc-jp"}  # chardet's for ours


def encoding_of(data: bytes) -> str:
    evidence = _evidence(data)
    legible = _legible(evidence)
    found = chardet.detect_all(
        evidence,
        ignore_threshold=True,
        include_encodings=["ascii", "utf-8-sig", "utf-8", "utf-16", *legible],
        compat_names=False,
        empty_input_encoding="cp1252",
        no_match_encoding=WESTERN if WESTERN in legible else "utf-8",  # which fails to decode, so the user is asked
    )
    scores = {_NAMES.get(name, name): each["confidence"] for each in found if (name := each["encoding"])}
    if not scores:
        raise UserError("it holds binary data, not a table of text")
    return _chosen(evidence, scores)


def _chosen(evidence: bytes, scores: dict[str, float]) -> str:
    first, n_letters = next(iter(scores)), sum(byte > 127 for byte in evidence[:100])
    # Icelandic letters, in Western text, are far more often Turkish or Baltic ones.
    western = {*"ðþýÐÞÝ"}.isdisjoint(evidence.decode(WESTERN, "replace"))
    weights = WEIGHTS if western else WEIGHTS | {WESTERN: 0.6}
    weighted = {name: score * weights.get(name, 1) for name, score in scores.items()}
    lead = LEAD_ON_FEW if n_letters <= FEW and not (first == WESTERN and western) else LEAD
    close = [name for name, score in weighted.items() if score * lead >= weighted[first]]
    lone_letters = all(len(word) == 1 for word in evidence.split())  # "à" is a word in Cyrillic too
    could_be_western = lone_letters or (n_letters <= FEWEST and first in LATIN and western and WESTERN in scores)
    if could_be_western and WESTERN not in close:
        close.append(WESTERN)
    readings = {evidence.decode(name, "replace"): name for name in reversed(close)}
    if len(readings) > 1:
        agreed = set.intersection(*(set(text.split()) for text in readings))
        telling = {name: [word for word in text.split() if word not in agreed] for text, name in readings.items()}
        shown = (f'{ENCODINGS[n]} ({n}: "{shortened(" ".join(telling[n]), 24)}")' for n in close if n in telling)
        raise needing("--encoding NAME", f"its letters could be {' or '.join(shown)}; choose the encoding.")
    return WESTERN if evidence.decode(WESTERN, "replace") in readings else close[0]


def _evidence(data: bytes) -> bytes:
    """The distinct words that have letters beyond ASCII. Digits and repeats would drown them."""
    if data.isascii() or b"\0" in data[:1000]:  # UTF-16, or no text at all
        return data[:1000]
    lines = b"".join(islice((line for line in io.BytesIO(data) if not line.isascii()), EVIDENCE_LINES))
    return b" ".join(word for word in dict.fromkeys(_WORD.findall(_SIGNS.sub(b" ", lines))) if not word.isascii())


def _legible(evidence: bytes) -> list[str]:
    """The code pages in which the words look like words. The detector weighs pairs of letters, and misses that."""
    words = evidence.split()[:JUDGED_WORDS]
    misspelt = {name: sum(bool(_MISSPELT.search(word.decode(name, "replace"))) for word in words) for name in ENCODINGS}
    del misspelt["utf-8"], misspelt["utf-16"]
    return [name for name, count in misspelt.items() if count <= min(misspelt.values()) + MAX_MISSPELT * len(words)]
