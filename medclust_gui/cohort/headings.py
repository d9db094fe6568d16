"""What a column's heading says about it."""

import re
from functools import lru_cache

_PARTS = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+|#")
_NUMBER = r"( ?(id|no|nr|num|number|nummer|code|#|编号|号|番号|번호))"

# Each is matched against the whole of `name_in_words`.
PATIENT = re.compile(
    r"((id|no|nr|num|numero|número|code|код|номер|№) (de |du |del )?)?"
    r"(patient(en)?|pat|pt|u?subj(ect)?|participant|person|individual|proband|paciente|paziente"
    rf"|pacjenta?|pacient|hasta|пациента?|患者|病人|환자){_NUMBER}?"
    rf"|mrn|ssn|nhs{_NUMBER}|medical record{_NUMBER}|pid|ptid"
)
RECORD = re.compile(rf"u?id|identifier|编号|(record|study|case|fall|chart){_NUMBER}|record")
ROW_COUNTER = re.compile(rf"(row|serial|sl|s|lfd){_NUMBER}|no|nr|#|row|index|unnamed \d+|\d+|")
NAME = re.compile(
    r"((patient|pt|full|first|last|sur|given|family|middle|fore|maiden|nick) ?)?name"
    r"( (first|last|given|family|middle))?"
    r"|[fl]name|nom|prénom|prenom|nachname|vorname|nombres?|apellidos?|nome|cognome|sobrenome|imię|nazwisko|jméno"
    r"|příjmení|naam|adı|soyadı|ad soyad|фио|имя|фамилия|отчество|姓名|氏名|名前|이름|성명|الاسم"
)
SEX = re.compile(r"(patient )?(sexe?|gender|geschlecht|sexo|sesso|płeć|cinsiyet|пол|性别|性別|성별|male|female)( .*)?")
BIRTH = re.compile(r"dob|.*(birth ?(date|day|year)|(date|year) of birth|geburts(datum|jahr)|naissance|nacimiento).*")

# Each may stand anywhere in it.
SHARED_BY_PEOPLE = re.compile(
    r"site|cent(er|re)|clinic|ward|doctor|physician|surgeon|zip|postcode|address|phone|initials|family|household"
    r"|pair|match|strat(um|a)|twin|cluster"
    r"|(first|last|sur|given) ?name|name (first|last|given)|nom|nachname|vorname"
)
DATED = re.compile(
    r"datum\b|\b(date|dob|fecha|data|tarihi?|дата|др|naissance|nacimiento|nascita|geboren)\b|日期|年月日|생년월일"
)
PLACE = re.compile(r"site|cent(er|re)|clinic|hosp|country|cohort|study|arm|group")
STAFF = re.compile(r"doctor|physician|surgeon|consultant|nurse|operator|reader|rater|arzt|médecin|médico|врач|医生")
CODED = re.compile(
    r"\b(group|grp|type|code|race|ethnic\w*|site|cent(er|re)|ward|hospital|region|country|cause|a?etiology|category"
    r"|occupation|religion|marital|location|diagnosis|\w*gruppe|groupe|grupo|группа)\b"
)
AMOUNT = re.compile(r"\b(age|years?|months?|weeks?|hours?|minutes?|stay|duration|time|number|no|n|at|since)\b")


@lru_cache(maxsize=8192)
def name_in_words(name: str) -> str:
    """PatientID and patient_id both give "patient id"."""
    return " ".join(_PARTS.findall(name)).lower()


def is_named(pattern: re.Pattern[str], name: str) -> bool:
    return pattern.fullmatch(name_in_words(name)) is not None


def mentions(pattern: re.Pattern[str], name: str) -> bool:
    return pattern.search(name_in_words(name)) is not None
