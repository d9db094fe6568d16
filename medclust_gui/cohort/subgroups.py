"""A cohort as the items that are clustered."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from medclust_gui.cluster.pca import principal_components
from medclust_gui.cluster.settings import ClusterSettings
from medclust_gui.cohort.encoding import Encoding, fit_encoding
from medclust_gui.cohort.settings import TableSettings
from medclust_gui.cohort.target import Cohort
from medclust_gui.jobs.errors import UserError
from medclust_gui.jobs.progress import SILENT, Progress
from medclust_gui.wavelets.settings import DenoiseSettings

MAX_VALUES = 200_000_000  # rows × encoded features


@dataclass(frozen=True)
class SubgroupSettings(TableSettings, DenoiseSettings, ClusterSettings):
    pass


@dataclass(frozen=True, eq=False)
class Patients:
    """One item for each patient of the cohort."""

    cohort: Cohort
    encoding: Encoding
    denoised: np.ndarray = field(default_factory=lambda: np.zeros(0))  # empty when the table is untreated

    weights = None

    @cached_property
    def untreated(self) -> np.ndarray:
        return self.encoding.apply(self.cohort.factors, dtype=np.float32)

    @property
    def space(self) -> np.ndarray:
        return self.denoised if self.denoised.size else self.untreated

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.ones(len(self.cohort.rows))

    @cached_property
    def plane(self) -> tuple[np.ndarray, np.ndarray]:
        """Each item on the first two principal components, and the share of the variance along each."""
        components = principal_components(self.space, 2)
        return components.project(self.space), np.append(components.shares, 0)[:2]


def encode_patients(cohort: Cohort) -> Patients:
    encoding = fit_encoding(cohort.factors)
    if len(cohort.rows) * len(encoding.names) > MAX_VALUES:
        raise UserError(f"Encoded, the table would hold over {MAX_VALUES:,} values. Choose fewer columns or rows.")
    return Patients(cohort, encoding)


def denoise_patients(patients: Patients, settings: DenoiseSettings, progress: Progress = SILENT) -> Patients:
    from medclust_gui.cohort.table_denoising import arrange, denoise_table

    arrangement = arrange(patients.untreated, patients.encoding.names)
    return replace(patients, denoised=denoise_table(patients.untreated, arrangement, settings, progress))
