"""Patient tables as a kind of data: each row is an item."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cohort.demo import OUTCOME, SUBTYPE, SUBTYPES, demo_table
from medclust_gui.cohort.doubts import Kind as DoubtKind
from medclust_gui.cohort.profile import profile, suggest_names
from medclust_gui.cohort.slips import find_slips
from medclust_gui.cohort.subgroups import Patients, SubgroupSettings, denoise_patients, encode_patients
from medclust_gui.cohort.table import EDITION, FIRST_EDITION, Column
from medclust_gui.cohort.target import choose_cohort
from medclust_gui.formats.table.export import Sheet
from medclust_gui.formats.table.options import ReadOptions
from medclust_gui.formats.table.reader import TableFile, read_bytes, read_table
from medclust_gui.formats.table.text import LONG_TEXT
from medclust_gui.jobs.cache import StageCache
from medclust_gui.jobs.progress import Progress
from medclust_gui.jobs.wording import counted, some_of
from medclust_gui.review.naming import MAX_NAME_LENGTH
from medclust_gui.review.project import Headline
from medclust_gui.review.teacher import Teacher
from medclust_gui.wavelets.settings import NONE
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.kind import DenoisingSample, Kind
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.anonymous import TableExport, anonymised
from medclust_gui.workflows.table.derived import chosen_of, subgroups_of
from medclust_gui.workflows.table.edits import TableEdits
from medclust_gui.workflows.table.labelling import labels_of
from medclust_gui.workflows.table.notes import is_provisional, notes_on
from medclust_gui.workflows.table.results import results_of
from medclust_gui.workflows.table.sheets import column_sheets, rows_sheet, subgroup_sheets

TableStudy = Study[TableFile, SubgroupSettings, Patients, TableEdits]

SYNTHETIC = (
    "This table is synthetic. No row is a real patient. "
    f'As the target, try "{SUBTYPE}" to score the clusters, or "{OUTCOME}" for risk factors and a tree.'
)
PROVISIONAL = "PROVISIONAL, as some cells are still to be checked."
SAMPLE_ROWS = 256


class TableKind(Kind[TableFile, SubgroupSettings, Patients, TableEdits, TableStudy]):
    name = "table"
    edition = EDITION
    options_type = ReadOptions
    settings_type = SubgroupSettings
    prepared_type = Patients
    edits_type = TableEdits
    export_type = TableExport
    demo_settings = SubgroupSettings(clusters=len(SUBTYPES), ignore=(SUBTYPE, OUTCOME))
    standard_names = (
        *("Large vessel", "Small vessel", "Cardioembolic", "Cryptogenic", "Dissection", "No stroke or TIA"),
        *("High risk", "Intermediate risk", "Low risk", "Other"),
    )

    def read(self, path: Path, options: ReadOptions, progress: Progress) -> TableFile:
        return read_table(path, options, progress)

    def read_as_of(self, edition: int, path: Path, options: ReadOptions, progress: Progress) -> TableFile:
        return read_table(path, options, progress, edition)

    def demo_as_of(self, edition: int, name: str) -> TableFile:
        source = self.demo(name)
        return replace(source, table=replace(source.table, edition=edition))

    def layout(self, source: TableFile) -> str:
        return f"{source.table.n_rows} rows of {len(source.table.columns)} columns"

    def reads_alike(self, before: TableFile, today: TableFile) -> bool:
        if self.layout(before) != self.layout(today) or any(len(find_slips(c).impossible) for c in today.table.columns):
            return False
        return all(map(_same_column, before.table.columns, today.table.columns))

    def demo(self, name: str) -> TableFile:
        table = replace(demo_table(), notes=(SYNTHETIC,))
        content = repr([(column.texts, column.cells.tolist()) for column in table.columns])
        return TableFile(table, ReadOptions(), sha256(content.encode()).hexdigest())

    def digest(self, source: TableFile) -> str:
        return source.sha256

    def warm_up(self) -> None:
        ages = "".join(f"{age};F\n" for age in range(100)) * (LONG_TEXT // 400)
        encode_patients(choose_cohort(read_bytes(f"âge;sexe\n{ages}".encode("cp1252")).table, SubgroupSettings()))

    def warm_views(self, study: TableStudy) -> None:
        _ = chosen_of(study).outcomes

    def settled_options(self, source: TableFile, options: ReadOptions) -> ReadOptions:
        return source.understood

    def prepare(
        self, source: TableFile, settings: SubgroupSettings, edits: TableEdits, cache: StageCache, progress: Progress
    ) -> Patients:
        progress(0, "Encoding the columns")
        patients = cache.get(
            "patients", settings.choices, lambda: encode_patients(choose_cohort(source.table, settings))
        )
        if settings.denoiser == NONE:
            return patients
        key = (patients, settings.denoising_key)
        return cache.get("denoised", key, lambda: denoise_patients(patients, settings, progress))

    def suggest_for(self, study: TableStudy, prepared: Patients, clustering: Clustering) -> tuple[str, ...]:
        traits, labels = profile(prepared.cohort.factors, clustering.labels, clustering.n_clusters), labels_of(study)
        if labels.rules:
            traits = [trait.labelled(labels) for trait in traits]
        return suggest_names(traits, clustering.n_clusters, MAX_NAME_LENGTH)

    def teacher(self) -> Teacher:
        from medclust_gui.workflows.table.teaching import TEACHER

        return TEACHER

    def carry(self, old: Patients, members: np.ndarray, new: Patients) -> np.ndarray:
        n_rows = 1 + max(int((each.visits or each).rows.max()) for each in (old.cohort, new.cohort))
        return np.append(members, False)[old.cohort.items_by_row(n_rows)[new.cohort.rows]]

    def anonymised(self, study: TableStudy, export: ExportSettings) -> TableStudy:
        return anonymised(study, export.show_words if isinstance(export, TableExport) else ())

    def cluster_facts(self, study: TableStudy) -> dict[str, Sequence[float]]:
        subgroups = subgroups_of(study)
        doubtful = {"Doubtful": subgroups.doubtful.tolist()} if study.run.clustering.rule.rough else {}
        return {f"{subgroups.patients.cohort.noun.title()}s": subgroups.sizes.tolist(), **doubtful}

    def description(self, study: TableStudy) -> dict[str, str]:
        table, settings = study.source.table, study.state.settings
        facts = {"Table": f"{counted(table.n_rows, 'row')}, {counted(len(table.columns), 'column')}"}
        if (n_patients := chosen_of(study).n_patients) not in (None, table.n_rows):
            facts["Patients"] = f"{n_patients:,}"
        if study.origin.path is None:
            facts["Source"] = "SYNTHETIC demo"
        if study.state.run is not None:
            cohort = study.run.prepared.cohort
            facts["Clustered"] = f"{counted(len(cohort.rows), cohort.noun)} on {counted(len(cohort.factors), 'column')}"
        chosen = {"Filter": " and ".join(settings.where), "Target": settings.target}
        return facts | {label: text for label, text in chosen.items() if text}

    def notes(self, study: TableStudy) -> tuple[str, ...]:
        return notes_on(study)

    def headline(self, study: TableStudy) -> Headline:
        parts = [each.headline() for each in results_of(study)]
        if study.state.run is not None:
            subgroups = subgroups_of(study)
            # A review of the first edition keeps the words that it was signed under. Its notes still warn.
            weak = study.source.table.edition > FIRST_EDITION and subgroups.strength.weak
            n_subgroups = counted(len(subgroups.sizes), "weak subgroup" if weak else "subgroup")
            found = f"{n_subgroups} in {counted(subgroups.sizes.sum(), subgroups.patients.cohort.noun)}."
            parts = [PROVISIONAL if is_provisional(study) else "", found, *parts]
        return Headline(" ".join(filter(None, parts)) or self.description(study)["Table"])

    def details(self, study: TableStudy) -> list[str]:
        lines = []
        if study.state.run is not None:
            subgroups = subgroups_of(study)
            sizes = (counted(size, subgroups.patients.cohort.noun) for size in subgroups.sizes)
            lines += [f"{title}: {size}" for title, size in zip(subgroups.titles, sizes, strict=True)]
            lines += filter(None, [subgroups.verdict])
        lines += [line for each in results_of(study) for line in each.details()]
        strays = [doubt for doubt in chosen_of(study).doubts if doubt.kind is DoubtKind.WORD]
        return lines + [f"Words among the numbers of {doubt.column}: {some_of(doubt.values)}" for doubt in strays]

    def summary(self, study: TableStudy) -> dict[str, Any]:
        chosen = chosen_of(study)
        summary: dict[str, Any] = {
            "n_rows": chosen.table.n_rows,
            "n_patients": chosen.n_patients,
            "patient_column": chosen.patient.name if isinstance(chosen.patient, Column) else None,
            "n_columns": len(chosen.table.columns),
            "roles": {column.name: column.role.value for column in chosen.table.columns},
        }
        if study.state.run is not None:
            summary |= _subgroup_summary(study)
        for each in results_of(study):
            summary |= each.summary()
        return summary

    def sheets(self, study: TableStudy, export: ExportSettings) -> list[Sheet]:
        chosen, sheets = chosen_of(study), []
        if study.state.run is not None:
            subgroups = subgroups_of(study)
            sheets += [rows_sheet(subgroups, chosen, study.source.table, export.anonymous), *subgroup_sheets(subgroups)]
        sheets += [sheet for each in results_of(study) for sheet in each.sheets()]
        return [*sheets, *column_sheets(chosen, export.anonymous)]

    def write_files(self, study: TableStudy, folder: Path, export: ExportSettings, progress: Progress) -> list[str]:
        for each in results_of(study):
            for file_name, text in each.texts().items():
                (folder / file_name).write_text(text, encoding="utf-8")
        return []

    def denoising_sample(self, study: TableStudy, position: Any, settings: SubgroupSettings) -> DenoisingSample:
        from medclust_gui.cohort.table_denoising import arrange, denoise_table

        patients = study.run.prepared
        before = patients.untreated
        arrangement = study.cache.get("arrangement", patients.cohort, lambda: arrange(before, patients.encoding.names))
        after = before if settings.denoiser == NONE else denoise_table(before, arrangement, settings)
        start = max(0, (len(before) - SAMPLE_ROWS) // 2)
        shown = replace(arrangement, rows=arrangement.rows[start : start + SAMPLE_ROWS])
        caption = "Features (down) of the middle rows (across), both in the order of the first principal component"
        return DenoisingSample(shown.image(before).T, shown.image(after).T, caption, "SD", (-3, 3))


def _same_column(before: Column, today: Column) -> bool:
    if (before.name, before.role, before.order) != (today.name, today.role, today.order):
        return False
    return np.array_equal(before.values, today.values, equal_nan=True) and np.array_equal(before.codes, today.codes)


def _subgroup_summary(study: TableStudy) -> dict[str, Any]:
    subgroups = subgroups_of(study)
    cohort = subgroups.patients.cohort
    clusters = zip(study.partition.clusters, subgroups.sizes, subgroups.doubtful, strict=True)
    summary: dict[str, Any] = {
        "n_clusters": len(subgroups.names),
        "n_clustered": len(cohort.rows),
        "silhouette": subgroups.strength.silhouette,
        "weak": subgroups.strength.weak,
        "provisional": is_provisional(study),
        "clustered_columns": [column.name for column in cohort.factors],
        "clusters": [
            {"name": cluster.name, "confirmed": cluster.confirmed, "rows": size, "doubtful": doubtful}
            for cluster, size, doubtful in clusters
        ],
    }
    if (score := subgroups.score) and cohort.target:
        summary["agreement"] = {
            "target": cohort.target.name,
            "accuracy": score.overall,
            "untreated_accuracy": (subgroups.untreated_score or score).overall,
            "majority_accuracy": score.majority,
            "adjusted_rand": score.adjusted_rand,
            "per_class": dict(zip(cohort.target.classes, score.per_class, strict=True)),
        }
    return summary


KIND = TableKind()
