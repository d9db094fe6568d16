"""No module imports itself by way of others, even lazily or for types alone."""

from graphlib import TopologicalSorter

import grimp


def test_the_modules_form_no_cycle():
    graph = grimp.build_graph("medclust_gui", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
