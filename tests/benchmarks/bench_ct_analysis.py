"""The head analysis by itself: its share of a whole run, and how it grows with the number of slices."""

import tracemalloc

from medclust_gui.ct.phantom.head import make_phantom
from tests.benchmarks.harness import Ratio, seconds
from tests.ct.heads import analyse


def measure():
    usual, thin = make_phantom().volume, make_phantom(slices=300).volume
    usual_s, thin_s = seconds(lambda: analyse(usual)), seconds(lambda: analyse(thin), repeats=2)
    yield Ratio("Generate the demo head", "one second", seconds(make_phantom), 1.0, 1)
    yield Ratio("Analyse a head of 300 slices", "12 times a head of 28", thin_s, 12 * usual_s, 1)
    tracemalloc.start()
    analyse(thin)
    peak_mb = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    yield Ratio("Analyse a head of 300 slices, arrays at their peak", "budget", peak_mb, 900, 1, unit="MB")
