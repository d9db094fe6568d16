"""A generated stroke register. No row is a real patient, and the effects are invented."""

import numpy as np

from medclust_gui.cohort.roles import table_from
from medclust_gui.cohort.table import Table

SUBTYPE, OUTCOME = "Subtype", "Poor outcome"
SUBTYPES = ("Large vessel", "Cardioembolic", "Small vessel", "Dissection")
SHARES = (0.3, 0.3, 0.28, 0.12)

# name: the mean in each subtype, the standard deviation, the least value, the decimals
MEASURED = {
    "Age": ((68, 79, 63, 44), 9.5, 19, 0),
    "NIHSS": ((10, 15, 3, 7), 4, 0, 0),
    "Systolic BP (mmHg)": ((156, 144, 178, 128), 19, 85, 0),
    "Heart rate (bpm)": ((75, 98, 73, 72), 14, 40, 0),
    "Glucose (mmol/L)": ((7.2, 6.6, 8.8, 5.4), 1.6, 3.4, 1),
    "LDL (mmol/L)": ((4.3, 2.7, 3.2, 2.7), 0.8, 1, 1),
    "Carotid stenosis (%)": ((66, 22, 20, 30), 16, 0, 0),
    "BMI": ((28, 27, 29, 25), 3.8, 16, 1),
}
# name: the share of "Yes" in each subtype
HISTORY = {
    "Atrial fibrillation": (0.06, 0.82, 0.05, 0.02),
    "Diabetes": (0.3, 0.18, 0.55, 0.03),
    "Smoker": (0.58, 0.14, 0.3, 0.22),
    "Neck pain": (0.04, 0.03, 0.03, 0.75),
}


def demo_table(n_rows: int = 600) -> Table:
    """Four subtypes, an outcome that follows severity, age, glucose and diabetes, and a register's usual gaps."""
    rng = np.random.default_rng(0)
    subtype = rng.choice(len(SUBTYPES), n_rows, p=SHARES)
    measured = {
        name: np.maximum(rng.normal(np.take(means, subtype), spread), least).round(decimals)
        for name, (means, spread, least, decimals) in MEASURED.items()
    }
    history = {name: rng.random(n_rows) < np.take(shares, subtype) for name, shares in HISTORY.items()}
    log_odds = -0.4 + 0.24 * (measured["NIHSS"] - 9) + 0.045 * (measured["Age"] - 67)
    log_odds += 0.2 * (measured["Glucose (mmol/L)"] - 7) + 0.5 * (history["Diabetes"] - 0.3)
    poor = rng.logistic(size=n_rows) < log_odds
    for name, share, code in (("LDL (mmol/L)", 0.06, np.nan), ("Glucose (mmol/L)", 0.02, np.nan), ("BMI", 0.02, 99)):
        measured[name][rng.random(n_rows) < share] = code
    return table_from(
        {
            "Patient ID": [f"SYNTHETIC-{number:04}" for number in range(1, n_rows + 1)],
            "Sex": rng.choice(["F", "M"], n_rows),
            **measured,
            **{name: np.where(present, "Yes", "No") for name, present in history.items()},
            SUBTYPE: np.take(SUBTYPES, subtype),
            OUTCOME: np.where(poor, "Yes", "No"),
        }
    )
