"""One chart of every kind, and a report of every block."""

import numpy as np

from medclust_gui.figures.charts import chart as c
from medclust_gui.figures.palette import INK, MUTED, WARNING
from medclust_gui.figures.pdf import document as d

MARKUP = "<b>Dose</b> & {x} $a_1$"


def blobs(count, groups=3):
    rng = np.random.default_rng(0)
    labels = np.arange(count) % groups
    return rng.normal(size=(count, 3)) + 3 * rng.normal(size=(groups, 3))[labels], labels


def scatter_chart(count, groups=3):
    points, labels = blobs(count, groups)
    layers = c.scatters_by_group(points, labels, [f"Cluster {group + 1}" for group in range(groups)])
    centre = c.Scatter([0], [0], "Origin", INK, symbol="cross", size=11)
    return c.Chart([*layers, centre], f"{count:,} points", c.Axis("PC 1"), c.Axis("PC 2"), equal_aspect=True)


def grey_image(values):
    bare = c.Axis(ticks=False)
    return c.Chart([c.HeatMap(values, colours="grey", colour_bar=False)], x=bare, y=bare, equal_aspect=True)


def gallery():
    rng = np.random.default_rng(0)
    names = ["Age, per 10 years", "Systolic blood pressure at randomisation", MARKUP, "Smoker"]
    k, time = np.arange(2, 13), np.arange(20_000)
    series = [c.Series([0.5, 0.8, np.nan, 0.3], "k-means"), c.Series([0.4, 0.6, 0.2, 0.9], MARKUP)]
    correlations = np.corrcoef(rng.normal(size=(4, 6)))
    correlations[0, 3] = np.nan
    return {
        "lines": c.Chart(
            [
                c.Band(k, 0.8 / k, 1.2 / k),
                c.Line(k, 1 / k, "Elbow", "#56b4e9", markers=True),
                c.Line(k, np.where(k == 7, np.nan, k / 30), MARKUP, dashed=True),
                c.Rule(x=4, text="knee"),
                c.Rule(y=0.25, text="baseline", colour=WARNING),
                c.Mark(3, 1 / 3, "best"),
            ],
            MARKUP,
            c.Axis("Clusters", whole=True),
            c.Axis("Share", tick_format=".0%"),
        ),
        "long": c.Chart([c.Line(time + 5e6, rng.normal(size=len(time)).cumsum())], "Long", y=c.Axis("µV")),
        "few": scatter_chart(300),
        "many": scatter_chart(100_000, 12),
        "bars": c.Chart([c.Bars(series)], "Bars", c.Axis(categories=names), c.Axis("Accuracy")),
        "stacked": c.Chart(
            [c.Bars(series, stacked=True, horizontal=True, value_format=".0%")], y=c.Axis(categories=names)
        ),
        "forest": c.Chart(
            [
                c.Rule(x=1),
                c.Intervals([1.5, 0.7, 3, 1], [1.2, 0.4, 0, np.nan], [2, 1.1, np.inf, np.nan], "Crude", MUTED),
                c.Intervals([1.4, 0.8], [1.1, 0.3], [1.9, 9], "Adjusted", positions=[0.2, 1.2], symbol="diamond"),
            ],
            "Forest",
            c.Axis("Odds ratio", log=True),
            c.Axis(categories=names),
        ),
        "heat": c.Chart(
            [c.HeatMap(correlations, "Pearson r", colours="diverging", value_format=".2f")],
            "Correlation",
            c.Axis(categories=names),
            c.Axis(categories=names),
        ),
        "cards": c.Chart(
            [
                c.Line([0, 0.5, 1], [0, 1, 0], colour=MUTED),
                c.Cards(
                    [0.5, 0, 1],
                    [1, 0, 0],
                    [(names[1], "", "90 rows"), (MARKUP, "Good", "30 rows"), ("Smoker", "Poor", "60 rows")],
                    np.array([[0.5, 0.5], [0.9, 0.1], [0.3, 0.7]]),
                    ["#56b4e9", "#e69f00"],
                    width=0.8,
                    height=0.5,
                    ids=np.array([7, 8, 9]),
                ),
            ],
            x=c.Axis(ticks=False),
            y=c.Axis(ticks=False),
        ),
        "image": grey_image(np.hypot(*np.ogrid[:100, :140])),
        "mesh": c.Mesh(rng.normal(size=(300, 12)).cumsum(0), MARKUP, ("Patient", "Attribute", "Value")),
        "space": c.Scatter3D(*blobs(300), ["_first", MARKUP, "Third"], "Three factors", ("Age", "Glucose", MARKUP)),
    }


def report(**options):
    ramp = np.linspace(0, 255, 64 * 64).reshape(64, 64).astype(np.uint8)
    rows = [(f"Finding {row}", "left", f"{row * 1.5:.1f} mL", "0.3–2.1") for row in range(60)]
    blocks = [
        d.Facts([("Patient", MARKUP), ("Born", "1950-01-02"), ("Study", "Head, plain"), ("Slices", "28")], 2),
        d.Notice("Haemorrhage is never excluded.", urgent=True),
        d.Notice("A second opinion for research. " * 8),
        d.Heading("Findings"),
        d.Paragraph("The first finding lies in the left hemisphere. " * 6),
        d.Pictures([d.Picture(ramp, f"Slice {index}", ("R", "L")) for index in range(3)]),
        d.Heading("Volumes", 2),
        d.Table(("Name", "Side", "Volume", "Range"), rows, ["#e69f00"] * len(rows)),
        d.Heading("Charts"),
        d.Charts([chart for chart in gallery().values() if isinstance(chart, c.Chart)], "Every kind of layer."),
    ]
    return d.Document("Head CT report", blocks, header="Case 17", footer="Not a medical device", **options)
