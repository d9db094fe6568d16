from medclust_gui.cluster.estimators import FuzzyCMeans as FuzzyCMeans
from medclust_gui.cluster.estimators import HardCMeans as HardCMeans
from medclust_gui.cluster.estimators import RoughCMeans as RoughCMeans
from medclust_gui.cluster.estimators import RoughFuzzyCMeans as RoughFuzzyCMeans
from medclust_gui.cluster.silhouette import silhouette_scores as silhouette_scores
