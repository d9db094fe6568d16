"""Patient tables as a kind of data: each row is an item."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from medclust_gui.cluster.clustering import Clustering
from medclust_gui.cohort.demo import OUTCOME, SUBTYPE, SUBTYPES, demo_table
from medclust_gui.cohort.encoding import MISSING_RULE
from medclust_gui.cohort.profile import profile, suggest_names
from medclust_gui.cohort.subgroups import Patients, SubgroupSettings, denoise_patients, encode_patients
from medclust_gui.cohort.table import FACTORS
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
from medclust_gui.wavelets.settings import NONE
from medclust_gui.workflows.export_settings import ExportSettings
from medclust_gui.workflows.kind import DenoisingSample, Kind
from medclust_gui.workflows.study import Study
from medclust_gui.workflows.table.derived import chosen_of, subgroups_of
from medclust_gui.workflows.table.edits import TableEdits, current_analyses, results_module
from medclust_gui.workflows.table.sheets import column_sheets, rows_sheet, subgroup_sheets

TableStudy = Study[TableFile, SubgroupSettings, Patients, TableEdits]

SYNTHETIC = (
    "This table is synthetic. No row is a real patient. "
    f'As the target, try "{SUBTYPE}" to score the clusters, or "{OUTCOME}" for risk factors and a tree.'
)
SAMPLE_ROWS = 256


class TableKind(Kind[TableFile, SubgroupSettings, Patients, TableEdits]):
    name = "table"
    options_type = ReadOptions
    settings_type = SubgroupSettings
    prepared_type = Patients
    edits_type = TableEdits
    demo_settings = SubgroupSettings(clusters=len(SUBTYPES), ignore=(SUBTYPE, OUTCOME))
    standard_names = (
        *("Large vessel", "Small vessel", "Cardioembolic", "Cryptogenic", "Dissection", "No stroke or TIA"),
        *("High risk", "Intermediate risk", "Low risk", "Other"),
    )

    def read(self, path: Path, options: ReadOptions, progress: Progress) -> TableFile:
        return read_table(path, options, progress)

    def demo(self, name: str) -> TableFile:
        table = replace(demo_table(), notes=(SYNTHETIC,))
        content = repr([(column.texts, column.cells.tolist()) for column in table.columns])
        return TableFile(table, ReadOptions(), sha256(content.encode()).hexdigest())

    def digest(self, source: TableFile) -> str:
        return source.sha256

    def warm_up(self) -> None:
        ages = "".join(f"{age};F\n" for age in range(100)) * (LONG_TEXT // 400)
        encode_patients(choose_cohort(read_bytes(f"âge;sexe\n{ages}".encode("cp1252")).table, SubgroupSettings()))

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

    def suggest(self, prepared: Patients, clustering: Clustering) -> tuple[str, ...]:
        traits = profile(prepared.cohort.factors, clustering.labels, clustering.n_clusters)
        return suggest_names(traits, clustering.n_clusters, MAX_NAME_LENGTH)

    def carry(self, old: Patients, members: np.ndarray, new: Patients) -> np.ndarray:
        return np.isin(new.cohort.rows, old.cohort.rows[members])

    def cluster_facts(self, study: TableStudy) -> dict[str, Sequence[float]]:
        subgroups = subgroups_of(study)
        doubtful = {"Doubtful": subgroups.doubtful.tolist()} if study.run.clustering.rule.rough else {}
        return {"Rows": subgroups.sizes.tolist(), **doubtful}

    def description(self, study: TableStudy) -> dict[str, str]:
        table, settings = study.source.table, study.state.settings
        facts = {"Table": f"{counted(table.n_rows, 'row')}, {counted(len(table.columns), 'column')}"}
        if study.origin.path is None:
            facts["Source"] = "SYNTHETIC demo"
        if study.state.run is not None:
            cohort = study.run.prepared.cohort
            facts["Clustered"] = f"{counted(len(cohort.rows), 'row')} on {counted(len(cohort.factors), 'column')}"
        chosen = {"Filter": " and ".join(settings.where), "Target": settings.target}
        return facts | {label: text for label, text in chosen.items() if text}

    def notes(self, study: TableStudy) -> tuple[str, ...]:
        chosen = chosen_of(study)
        notes = [*chosen.table.notes, *(doubt.in_words(quote_strays=False) for doubt in chosen.doubts)]
        if not all(doubt.counts_as_missing for doubt in chosen.doubts):
            notes.append(
                "What may be a code counts as a value until settled: under Columns, or by --missing or --real."
            )
        unused = [column for column in study.source.table.columns if column.role not in FACTORS]
        unused = [column for column in unused if chosen.table.column(column.name).role is column.role]
        if unused:
            notes.append(f"Not analysed: {some_of(f'{column.name} ({column.role})' for column in unused)}.")
        if study.state.run is not None:
            cohort = study.run.prepared.cohort
            notes += cohort.notes
            if not all(column.known.all() for column in cohort.factors):
                notes.append(MISSING_RULE)
        return tuple(notes)

    def headline(self, study: TableStudy) -> Headline:
        parts = [results_module(name).headline(analysis) for name, analysis in current_analyses(study).items()]
        if study.state.run is not None:
            sizes = subgroups_of(study).sizes
            parts.insert(0, f"{counted(len(sizes), 'subgroup')} in {counted(sizes.sum(), 'row')}.")
        return Headline(" ".join(parts) or self.description(study)["Table"])

    def details(self, study: TableStudy) -> list[str]:
        lines = []
        if study.state.run is not None:
            subgroups = subgroups_of(study)
            lines += [
                f"{title}: {counted(n, 'row')}" for title, n in zip(subgroups.titles, subgroups.sizes, strict=True)
            ]
            lines += filter(None, [subgroups.verdict])
        for name, analysis in current_analyses(study).items():
            lines += results_module(name).details(analysis)
        strays = [doubt for doubt in chosen_of(study).doubts if doubt.is_stray]
        return lines + [f"Words among the numbers of {doubt.column}: {some_of(doubt.values)}" for doubt in strays]

    def summary(self, study: TableStudy) -> dict[str, Any]:
        table = study.source.table
        summary: dict[str, Any] = {"n_rows": table.n_rows, "n_columns": len(table.columns)}
        summary["roles"] = {column.name: column.role.value for column in chosen_of(study).table.columns}
        if study.state.run is not None:
            summary |= _subgroup_summary(study)
        for name, analysis in current_analyses(study).items():
            summary |= results_module(name).summary(analysis)
        return summary

    def sheets(self, study: TableStudy, export: ExportSettings) -> list[Sheet]:
        chosen, sheets = chosen_of(study), []
        if study.state.run is not None:
            subgroups = subgroups_of(study)
            sheets += [rows_sheet(subgroups, chosen, study.source.table, export.anonymous), *subgroup_sheets(subgroups)]
        for name, analysis in current_analyses(study).items():
            sheets += results_module(name).sheets(analysis)
        return [*sheets, *column_sheets(chosen, export.anonymous)]

    def write_files(self, study: TableStudy, folder: Path, export: ExportSettings, progress: Progress) -> list[str]:
        for name, analysis in current_analyses(study).items():
            for file_name, text in results_module(name).texts(analysis).items():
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


def _subgroup_summary(study: TableStudy) -> dict[str, Any]:
    subgroups = subgroups_of(study)
    cohort = subgroups.patients.cohort
    clusters = zip(study.partition.clusters, subgroups.sizes, subgroups.doubtful, strict=True)
    summary: dict[str, Any] = {
        "n_clusters": len(subgroups.names),
        "n_clustered": len(cohort.rows),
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
